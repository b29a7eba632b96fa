"""Running a Python hook in a process of its own, so that it fails alone."""

from __future__ import annotations

import os
import sys

from hookfw.api.context import Context
from hookfw.api.event import Event
from hookfw.api.verdicts import KINDS, Verdict
from hookfw.base import fastjson
from hookfw.base.children import Child
from hookfw.base.signals import set_alarm
from hookfw.languages import get_language
from hookfw.model.hook import HookFailure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, BinaryIO, NoReturn

    from hookfw.languages.confinement import Confinement
    from hookfw.model.hook import Hook

# Past its timeout by this much, a hook ends itself: dispatch was killed and cannot stop it.
GRACE_SECONDS = 2
REFUSED = "refused"  # in place of a confined hook's verdict. The message says what it tried


class Worker:
    """A process that has loaded one hook. It inherits its first event and is sent any others."""

    def __init__(self, hook: Hook, state_root: str | None) -> None:
        self._hook = hook
        self._state_root = state_root
        self._child: Child | None = None
        self._inherited: Event | None = None  # until the process has judged an event
        self._parts: list[Event] = []  # those of the event that it inherited
        self._function: Callable[[Context], Any] | None = None  # set in the child only
        self._confinement: Confinement | None = None  # likewise
        self.printed = ""

    def start(self, event: Event) -> None:
        """Have the process made ready. None of the hook's code runs until `run`."""
        if self._child is None or self._child.exit_code is not None:
            compile("", "", "exec")  # its first call is slow, so all workers share that one
            self._child, self._inherited = Child(lambda: self._serve(event)), event
            self._parts = event.parts

    def run(self, event: Event, others: Iterable[Child], meanwhile: Callable[[], None]) -> Verdict:
        """Judge one event. While it waits, the children in `others` are fed and read too."""
        # A host's own kind of event cannot be sent, and nor can the parts of another call.
        is_sendable = type(event) is Event and (not event.parts or event.parts is self._parts)
        if event is not self._inherited and (self._inherited or not is_sendable):
            self.close()
        self.start(event)
        sent = [] if self._inherited else _packed(event)
        request, child, self._inherited = fastjson.dump_line(sent), self._child, None
        assert child
        child.send(request, self._hook.timeout, more=True)
        meanwhile()
        child.wait(others, for_line=True)
        # A refusal of one of the hook's threads may follow, and then answers the next event.
        line, is_whole, child.stdout[:] = child.stdout.partition(b"\n")
        self.printed = child.stderr.decode(errors="replace")
        child.stderr.clear()
        if not is_whole:
            raise HookFailure(child.failure or f"{child.ending}, and no verdict", self.printed)
        kind, *fields = fastjson.loads(line.decode())
        if kind == "failed":
            raise HookFailure(fields[0], self.printed + fields[1])
        return Verdict(kind, *fields)

    def close(self) -> None:
        if self._child:
            self._child.release()
        self._child = self._inherited = None

    def _serve(self, event: Event) -> None:
        requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
        keep_streams_from_hook()
        if self._hook.confined:
            self._confine(replies)
        process, first = os.getpid(), event
        while line := requests.readline():
            if sent := fastjson.loads(line.decode()):
                event = _unpacked(sent, first)
            set_alarm(self._hook.timeout + GRACE_SECONDS)
            reply = self._answer(event)
            set_alarm(0)
            if os.getpid() != process:
                return  # a copy that the hook forked has no say
            try:
                sys.stdout.flush()
                sys.stderr.flush()
            except Exception:
                pass  # the hook closed or replaced them; its verdict still counts
            replies.write(reply)
            replies.flush()

    def _confine(self, replies: BinaryIO) -> None:
        from hookfw.languages.confinement import Confinement

        def refuse(attempt: str) -> NoReturn:
            try:
                os.write(replies.fileno(), fastjson.dump_line([REFUSED, attempt, None]))
            finally:
                os._exit(1)

        assert self._state_root
        runs_programs = self._hook.side_effects is False
        self._confinement = Confinement(self._state_root, runs_programs, refuse)

    def _answer(self, event: Event) -> bytes:
        hook = self._hook
        try:
            if os.path.isdir(event.cwd):
                os.chdir(event.cwd)
            context = Context(event, {**hook.params}, hook.name, self._state_root)
            if self._confinement:
                self._confinement.allow_state_of(context)
            if self._function is None:
                self._function = get_language(hook.language).load_function(hook, event.project_dir)
            verdict = _call(self._function, context)
            return fastjson.dump_line([verdict.kind, verdict.message, verdict.value])
        except BaseException as error:
            failure = HookFailure.of(without_own_frames(error))
            return fastjson.dump_line(["failed", failure.summary, failure.detail])


def _packed(event: Event) -> list[Any]:
    made_from = [event.payload, event.project_dir, event.known_branch]
    return [made_from, [*event.tool_names], [*event.hook_files], bool(event.parts)]


def _unpacked(sent: list[Any], first: Event) -> Event:
    """Return an event that was sent. What cannot be sent comes from the one that was inherited."""
    made_from, tool_names, hook_files, has_parts = sent
    event = Event(*made_from)
    event.tool_names, event.hook_files = tuple(tool_names), tuple(hook_files)
    event.parts = first.parts if has_parts else []
    event.place_in(first.world, first.packs)
    event.unredacted, event.keeps_copies = first.unredacted, first.keeps_copies
    return event


def keep_streams_from_hook() -> None:
    """Send what a hook prints to stderr, and give it nothing to read."""
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)


def without_own_frames(error: BaseException) -> BaseException:
    """Drop hookfw's frames, so that the traceback starts in the author's code."""
    trace = error.__traceback__
    while trace and trace.tb_frame.f_globals.get("__name__", "").startswith("hookfw."):
        trace = trace.tb_next
    return error.with_traceback(trace)


def _call(function: Callable[[Context], Any], context: Context) -> Verdict:
    result = function(context)
    if hasattr(result, "__await__"):
        import asyncio

        result = asyncio.run(result)
    if result is None:
        return Verdict("allow")
    if not isinstance(result, Verdict) or result.kind not in KINDS:
        raise HookFailure(f"returned {result!r:.80}, not a verdict such as allow() or deny(...)")
    return Verdict(result.kind, str(result.message), result.value)
