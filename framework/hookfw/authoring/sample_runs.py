"""Running a hook on a sample event, as dispatch would."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from hookfw.api.verdicts import Verdict
from hookfw.base.children import FOREVER, run
from hookfw.base.errors import HookfwError
from hookfw.base.git import clean_environment
from hookfw.base.json_types import JsonObject
from hookfw.base.text import one_line
from hookfw.compile.defined_hooks import DefinedHooks
from hookfw.config.model import Example
from hookfw.hosts import get_host
from hookfw.hosts.samples import DEFAULT_BRANCH, sample_payload
from hookfw.model.failures import HookFailure
from hookfw.model.hook import Hook
from hookfw.runtime.judge import Judgement
from hookfw.runtime.runner import Runner

_SETTINGS = ("user.name=hookfw", "user.email=hookfw@example.com", "maintenance.auto=false")
_GIT = ["git", *(word for setting in _SETTINGS for word in ("-c", setting))]


@dataclass(frozen=True)
class Outcome:
    """What a hook said of an event. `listened` is false if its `events` or `tools` kept it out."""

    hook: Hook
    verdicts: Sequence[Verdict] = ()
    failure: HookFailure | None = None
    printed: str = ""
    listened: bool = True

    @property
    def kinds(self) -> list[str]:
        if self.failure:
            return ["error"]
        return [verdict.kind for verdict in self.verdicts] or ["allow"]

    def meets(self, expected: str) -> bool:
        """A hook may give several verdicts. A deny or an ask outweighs the others."""
        blocking = {"deny", "ask"} & set(self.kinds)
        return expected in (blocking or self.kinds)


Trial = tuple[Example, Outcome]


def run_examples(found: Sequence[DefinedHooks]) -> Iterator[tuple[Hook, list[Trial]]]:
    for defined in found:
        for hook in defined.hooks:
            examples = defined.examples[hook.name]
            yield hook, [(one, _try_example(hook, one, defined.project_dir)) for one in examples]


def try_event(
    hook: Hook, given: JsonObject, project_dir: str, branch: str | None = None
) -> Outcome:
    """Run one hook on one event. Nothing is logged, and the hook's state is thrown away."""
    event = get_host().read(sample_payload(given, project_dir), project_dir)
    event.known_branch = branch
    # Hooks inherit the environment. In a git hook, ours points at the caller's repo.
    variables = clean_environment() | get_host().variables(project_dir)
    with (
        patch.dict(os.environ, variables, clear=True),
        _scratch_folder() as state,
        closing(Runner(state)) as runner,
    ):
        judgement = Judgement([hook], event, runner)
    if not judgement.results:
        return Outcome(hook, listened=False)
    (result,) = judgement.results
    return Outcome(hook, judgement.recorded(result), result.failure, result.printed)


def _try_example(hook: Hook, example: Example, project_dir: str) -> Outcome:
    """Run in a new repository, or in `project_dir` if the example sets no files or branch."""
    hook = hook.changed(params={**hook.params, **(example.params or {})})
    if project_dir and not (example.files or example.branch):
        return try_event(hook, example.payload, project_dir, DEFAULT_BRANCH)
    with _scratch_folder() as folder:
        try:
            _set_up(folder, example)
        except OSError as error:
            message = f"The example's `branch` and `files` cannot be set up: {error}"
            raise HookfwError(message, example.place) from None
        return try_event(hook, example.payload, folder)


def _set_up(folder: str, example: Example) -> None:
    """One empty commit, and the example's files as the agent's uncommitted work."""
    env = {**clean_environment(), "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    for words in (
        ["init", "-q", "--template="],
        # Older git has no `init -b`, and reads the user's config in spite of that variable.
        ["symbolic-ref", "HEAD", f"refs/heads/{example.branch or DEFAULT_BRANCH}"],
        ["commit", "-q", "--no-verify", "--no-gpg-sign", "--allow-empty", "-m", "Start"],
    ):
        git = run([*_GIT, *words], cwd=folder, env=env, seconds=FOREVER)
        if git.exit_code:
            raise OSError(one_line(git.stderr.decode(errors="replace")))
    for name, text in example.files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        if text.startswith("#!"):
            path.chmod(0o755)


@contextmanager
def _scratch_folder() -> Iterator[str]:
    with tempfile.TemporaryDirectory(prefix="hookfw-", ignore_cleanup_errors=True) as folder:
        yield os.path.realpath(folder)
