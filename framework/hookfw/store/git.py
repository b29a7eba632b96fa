"""Running git apart from the user's repository, with their credentials and nothing else."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from hookfw.base.errors import HookfwError
from hookfw.store.processes import Deadline, last_lines, wait, without_secrets

SILENCE_SECONDS = 30.0

# Set inside git's own hooks and by some tools. Each would point git at the user's repository.
REPOSITORY_VARIABLES = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_ATTR_SOURCE",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_INTERNAL_SUPER_PREFIX",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
)
SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.sparseCheckout=false",
    "core.symlinks=true",
    "core.fsync=none",  # a tree that a crash cut short fails its digest
    "fetch.unpackLimit=1",  # one pack, not a file for each object
    "fetch.writeCommitGraph=false",
    "protocol.ext.allow=never",
    "submodule.recurse=false",
)
# With these, and with no terminal, git and ssh have nobody to ask.
NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
}
WANTS_CREDENTIALS = re.compile(
    r"could not read (Username|Password)|Authentication failed|Permission denied \("
    r"|Host key verification failed|terminal prompts disabled"
)
CHATTER = re.compile(
    r"(remote: )?(\w+ (objects|deltas):|Total \d)|From |\s|hint:|Please make sure|and the repos"
)


class GitError(HookfwError):
    """git ran, and failed."""

    def __init__(self, message: str, stderr: str, hint: str = "") -> None:
        super().__init__(message, hint=hint)
        self.stderr = stderr


class CredentialsNeeded(HookfwError):
    """The remote wants something that only a person can give."""


@dataclass(frozen=True)
class Access:
    """How long git may take, and whether it may ask questions."""

    deadline: Deadline
    may_prompt: bool = False


def run_git(url: str, access: Access, git_dir: str, *arguments: str) -> str:
    """git's output. `url` names the source in errors."""
    inherited = [f"-u{name}" for name in REPOSITORY_VARIABLES if name in os.environ]
    # GitPython can add variables but not remove them, and hooks are owed os.environ as it is.
    program = ["env", *inherited, "git"] if inherited else ["git"]
    settings = [word for setting in SETTINGS for word in ("-c", setting)]
    running = _git().execute(
        [*program, *settings, f"--git-dir={git_dir}", *arguments],
        as_process=True,
        env={} if access.may_prompt else _unattended_environment(),
        start_new_session=not access.may_prompt,
    )
    try:
        done = wait(running.proc, access.deadline, None if access.may_prompt else SILENCE_SECONDS)
    except TimeoutError:
        hint = "Check the network and the URL, then try again."
        raise HookfwError(f"{without_secrets(url)} did not answer in time.", hint=hint) from None
    if done.code:
        raise _explain(url, done.err)
    return done.out


def _git() -> Any:
    try:
        from git import Git
    except ImportError:
        hint = "Install git, and put it on PATH."
        raise HookfwError("hookfw needs git to fetch sources.", hint=hint) from None
    # Every path goes in as an argument: GitPython would expand `$` in a working directory.
    return Git(os.sep)


def _unattended_environment() -> Mapping[str, str]:
    # In CI an askpass program hands over a token. Anywhere else it may open a dialog.
    return NO_PROMPTS if os.environ.get("CI") else {**NO_PROMPTS, "GIT_ASKPASS": ""}


def _explain(url: str, stderr: str) -> HookfwError:
    said = "\n".join(line for line in stderr.splitlines() if not CHATTER.match(line))
    reasons = [re.sub(r"^(fatal|error): ", "", line).rstrip(".") for line in last_lines(said, 3)]
    message = f"Cannot fetch {without_secrets(url)}: {'; '.join(reasons) or 'git was stopped'}."
    if WANTS_CREDENTIALS.search(stderr):
        hint = "Run the command in a terminal, or set up a git credential helper or an ssh agent."
        return CredentialsNeeded(message, hint=hint)
    return GitError(message, stderr)
