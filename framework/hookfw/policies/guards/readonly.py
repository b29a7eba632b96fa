"""The hook that spares the user a prompt for what only reads the project."""

import os

from hookfw import Context, Verdict, allow, approve
from hookfw.base.globs import is_within
from hookfw.policies.guards.common import project_root
from hookfw.policies.guards.credentials.env_files import is_env_file
from hookfw.policies.guards.readers import CHANGES, LISTERS, READS, nature_of
from hookfw.shell.effects import Command

READING_TOOLS = ("Read", "Grep", "Glob")
TAKE_ANY_TEXT = ("echo", "printf", "[", "test", "basename", "dirname", "seq")
PATH_OPTIONS = ("file", "from", "dir", "tree", "reference")
REVISION_QUERIES = (
    "$(git merge-base ",
    "$(git describe",
    "$(git rev-list ",
    "$(git rev-parse HEAD",
)
REVISION_ENDS = ("", "..", "..HEAD", "...HEAD", "^", "~1")


def auto_approve_readonly(ctx: Context) -> Verdict:
    root = project_root(ctx)
    if ctx.writes or not all(is_within(path, root) for path in ctx.reads):
        return allow()
    if any(map(is_env_file, ctx.reads)):
        return allow()
    if ctx.tool_name in READING_TOOLS and ctx.reads:
        return approve("It only reads the project.")
    natures = {command: nature_of(command) for command in ctx.commands}
    if not natures or CHANGES in natures.values():
        return allow()
    if not all(_stays_within(command, nature, root) for command, nature in natures.items()):
        return allow()
    if set(natures.values()) == {READS}:
        return approve("Every part of it only reads the project.")
    if model := ctx.params["model"]:
        from hookfw.policies.guards.second_opinion import is_read_only

        if is_read_only(ctx.tool_input["command"], model):
            return approve(f"{model} judged it read-only.")
    return allow()


def _stays_within(command: Command, nature: str, root: str) -> bool:
    unknown = {word for word in command.argv if not command.is_known(word)}
    revisions = set(filter(_is_revision, unknown)) if command.program == "git" else set()
    if command.program not in TAKE_ANY_TEXT and unknown - revisions:
        return False
    words = [".", *(word for word in _possible_paths(command, nature) if word not in revisions)]
    paths = [command.path(word + "/") if command.is_known(word) else "" for word in words]
    return all(path and is_within(path, root) for path in paths)


def _is_revision(word: str) -> bool:
    query, _, rest = word.partition(")")
    return query.startswith(REVISION_QUERIES) and "$" not in query[1:] and rest in REVISION_ENDS


def _possible_paths(command: Command, nature: str) -> list[str]:
    """The words that may name a file, beyond those in `reads`."""
    if nature != READS:
        return [*command.operands, *(value for _, value in command.options if value)]
    words = [
        value
        for name, value in command.options
        if value and any(kind in name for kind in PATH_OPTIONS)
    ]
    if command.program in LISTERS or command.matches("git diff"):
        words += command.operands
    if command.program in TAKE_ANY_TEXT:
        words += [word for word in command.argv if "/" in word and "*" in word]
    if command.program in ("cd", "pushd") and command.argv[1:] in ([], ["-"]):
        words.append(os.path.expanduser("~"))
    return words
