"""Hooks that are programs or URLs. They get what Claude Code itself would give them."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import os
import time

from hookfw.api.context import Context
from hookfw.base import fastjson
from hookfw.base.children import Child
from hookfw.languages import claude_protocol
from hookfw.model.events import GUARD_EVENTS
from hookfw.model.failures import HookFailure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from hookfw.api.event import Event
    from hookfw.api.verdicts import Verdict
    from hookfw.model.hook import Hook


class Job:
    """One program, started at once; `finish` collects its verdicts."""

    def __init__(self, hook: Hook, event: Event, state_root: str | None) -> None:
        self.hook = hook
        self._event = event
        self._state_root = state_root
        self._started_at = time.monotonic()
        if hook.handler.get("async") and not hook.handler.get("asyncRewake"):
            self.child = Child(lambda: _run_unheard(self._become_program, hook.timeout))
        else:
            self.child = Child(self._become_program)
        self.child.send(fastjson.dump_line(event.payload), hook.timeout)

    @property
    def seconds(self) -> float:
        return self.child.ended_at - self._started_at

    def finish(self, others: Iterable[Child]) -> list[Verdict]:
        child = self.child
        child.wait(others)
        stdout, stderr = (data.decode(errors="replace") for data in (child.stdout, child.stderr))
        if child.failure or child.exit_code is None:
            raise HookFailure(child.failure, stderr)
        return claude_protocol.verdicts_of(self._event.name, child.exit_code, stdout, stderr)

    def cancel(self, others: Iterable[Child]) -> None:
        """Guards are killed. Others may be changing files, as a formatter does, so they finish."""
        if self._event.name in GUARD_EVENTS:
            self.child.stop()
        self.child.wait(others)

    def _become_program(self) -> None:
        hook, event = self.hook, self._event
        if hook.language == "http" or hook.handler.get("type") == "http":
            from hookfw.languages import http

            http.post(hook)
            return
        variables = self._variables()
        os.chdir(event.cwd if os.path.isdir(event.cwd) else event.project_dir)
        for number in (_signal.SIGPIPE, _signal.SIGXFSZ):  # Python ignores these; programs don't
            _signal.signal(number, _signal.SIG_DFL)
        argv = [hook.entry]
        try:
            argv = _argv(hook, variables)
            os.execvpe(argv[0], argv, {**os.environ, **variables})
        except OSError as error:
            raise HookFailure(f"cannot run {argv[0]}: {error.strerror}") from None

    def _variables(self) -> dict[str, str]:
        hook, event = self.hook, self._event
        variables = {
            "CLAUDE_PROJECT_DIR": os.environ.get("CLAUDE_PROJECT_DIR") or event.project_dir,
            "HOOKFW_SOURCE": hook.root,
            "HOOKFW_PARAMS": fastjson.dumps(hook.params),
        }
        if hook.language == "plugin":
            variables["CLAUDE_PLUGIN_ROOT"] = hook.root
            context = Context(event, {}, hook.source, self._state_root)
            try:
                variables["CLAUDE_PLUGIN_DATA"] = context.state_dir
            except OSError:
                pass  # most plugins keep no data, and still work in a read-only home
        return variables


def _argv(hook: Hook, variables: dict[str, str]) -> list[str]:
    if hook.language == "system":
        return ["/bin/sh", "-c", hook.entry]
    if hook.language == "plugin":
        from hookfw.languages import plugin

        return plugin.argv(hook.handler, variables)
    if hook.language == "node":
        # A working folder's environment holds links to its files, which node must not resolve.
        linked = hook.environment and not hook.commit
        flags = ["--preserve-symlinks", "--preserve-symlinks-main"] if linked else []
        return ["node", *flags, os.path.join(hook.environment or hook.root, hook.entry)]
    from hookfw.languages import script as scripts

    return scripts.argv(os.path.join(hook.root, hook.entry))


def _run_unheard(main: Callable[[], None], seconds: float) -> None:
    """An `async` handler goes on under a keeper of its own, while this process reports silence."""
    event = os.fdopen(0, "rb", closefd=False).read()
    if os.fork():
        return
    os.setsid()
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    child = Child(main)
    child.send(event, seconds)
    child.wait()
