"""The files that programs read and write, by what their arguments say."""

from __future__ import annotations

import os

from hookfw.shell.programs.file_table import USAGES, Usage
from hookfw.shell.programs.options import family
from hookfw.shell.values import Write, derived

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from hookfw.shell.command import Command

_PROGRAMS = {key.partition(" ")[0] for key in USAGES}


class Files:
    """Collects one command's reads and writes from the words that name them."""

    def __init__(self, command: Command) -> None:
        self.command = command
        self.reads: list[str] = []
        self.writes: list[Write] = []

    def read(self, words: Sequence[str]) -> None:
        self.reads += self._paths(words) if words else ()

    def write(self, words: Sequence[str], content: str | None = None) -> None:
        content = content if content is None else str(content)
        self.writes += [Write(path, content) for path in self._paths(words)] if words else ()

    def delete(self, words: Sequence[str]) -> None:
        self.writes += [Write(path, deleted=True) for path in self._paths(words, follow=False)]

    def _paths(self, words: Sequence[str], follow: bool = True) -> list[str]:
        disk, cwd = self.command._disk, self.command._cwd
        return [path for word in words for path in disk.files(cwd, word, follow)]


def files_used(command: Command) -> tuple[Sequence[str], Sequence[Write]]:
    if (program := family(command.program)) not in _PROGRAMS:
        return (), ()
    operands = command.operands
    if operands and (key := f"{program} {operands[0]}") in USAGES:
        program, operands = key, operands[1:]
    usage = USAGES.get(program)
    if not usage or " " in command.program:  # `"git checkout"` is no subcommand
        return [], []
    files = Files(command)
    if usage.script and not command.has(*usage.script.split()):
        operands = [word for word in operands if word][1:] if program == "sed" else operands[1:]
    if not operands and usage.here and (usage.here == "always" or command.has(*usage.here.split())):
        operands = ["."]
    _ROLES[_role(command, usage)](files, operands)
    if not command.options:
        return files.reads, files.writes
    if usage.reads:
        files.read(command.values(*usage.reads.split()))
    if usage.writes:
        files.write(command.values(*usage.writes.split()))
    for pattern in command.values(*usage.narrows.split())[:8] if usage.narrows else ():
        files.read([f"{folder}/{pattern}" for folder in operands if pattern[:1] != "!"])
    return files.reads, files.writes


def _role(command: Command, usage: Usage) -> str:
    for options, role in ((usage.spares, "none"), (usage.edits, "edit"), (usage.checks, "read")):
        if options and command.has(*options.split()):
            return role
    return usage.role


def _edit(files: Files, operands: Sequence[str]) -> None:
    files.read(operands)
    files.write(operands)


def _filter(files: Files, operands: Sequence[str]) -> None:
    files.read(operands[:1])
    files.write(operands[1:2])


def _copy(files: Files, operands: Sequence[str]) -> None:
    command = files.command
    folders = [folder for folder in command.values("-t", "--target-directory") if folder]
    if len(operands) + len(folders) < 2:
        return
    sources, target = (operands, folders[0]) if folders else (operands[:-1], operands[-1])
    if command.program in ("scp", "rsync"):
        sources = [word for word in sources if ":" not in word.partition("/")[0]]
        target = "" if ":" in target.partition("/")[0] else target
    if command.program != "ln":
        files.read(sources)
    if "mv" in (command.program, command.operands[0]):
        files.delete(sources)
    is_folder = folders or len(sources) > 1 or target.endswith("/")
    if (
        target
        and len(target) < 1024
        and (is_folder or os.path.isdir(os.path.join(command.cwd, target)))
    ):
        names = [
            path for word in sources for path in command._disk.files(command._cwd, word, False)
        ]
        files.write([f"{target}/{os.path.basename(path)}" for path in names] or [target])
    else:
        files.write([target])


def _dd(files: Files, operands: Sequence[str]) -> None:
    files.read([derived(word[3:], word) for word in operands if word.startswith("if=")])
    targets = [derived(word[3:], word) for word in operands if word.startswith("of=")]
    files.write(targets, files.command.stdin)


def _find(files: Files, operands: Sequence[str]) -> None:
    search = files.command._search
    files.delete(search.deleted)
    files.write(search.saved)


def _tar(files: Files, operands: Sequence[str]) -> None:
    command = files.command
    letters = {name[1:] for name, _ in command.options}
    archives = command.values("-f", "--file")
    if operands and operands[0] == command.argv[1]:  # the old form, with no dash
        letters, operands = letters | set(operands[0]), operands[1:]
        if "f" in letters and not archives:
            archives, operands = list(operands[:1]), operands[1:]
    folder = (command.values("-C", "--directory") or ["."])[-1][:1024]
    if letters & {"c", "r", "u", "-create"}:
        files.read([derived(os.path.join(folder, word), word) for word in operands])
        files.write(archives)
        return
    files.read(archives)
    if letters & {"x", "-extract"} and "O" not in letters:
        files.write([folder])


def _zip(files: Files, operands: Sequence[str]) -> None:
    command = files.command
    if command.has("-x"):  # all that follows is left out
        excluded = len(command.argv) - command.argv.index("-x") - 2 if "-x" in command.argv else 0
        operands = operands[: len(operands) - excluded]
    files.write(operands[:1])
    files.read(operands[1:])


def _download(files: Files, operands: Sequence[str]) -> None:
    command = files.command
    for value in command.values("-d", "-F", "--data", "--data-binary", "--form", "--json"):
        before, at, name = value.partition("@")
        if at and before[-1:] in ("", "="):
            files.read([name.partition(";")[0]])
    # -O has curl use the URL's own name, and has wget use another.
    if command.has("-O", "--remote-name", "--output-document") == (command.program == "curl"):
        folder = (command.values("-P", "--directory-prefix", "--output-dir") or ["."])[-1][:1024]
        names = [url.partition("?")[0].rpartition("/")[2] for url in operands if "/" in url]
        files.write([f"{folder}/{name or 'index.html'}" for name in names])


def _keygen(files: Files, operands: Sequence[str]) -> None:
    inspects = files.command.has("-l", "-y", "-e", "-i", "-F", "-B", "-L", "-Y")
    (files.read if inspects else files.write)(files.command.values("-f"))


def _git_checkout(files: Files, operands: Sequence[str]) -> None:
    from hookfw.shell.programs.git import checked_out_paths

    files.write(checked_out_paths(files.command))


def _git_restore(files: Files, operands: Sequence[str]) -> None:
    if files.command.has("-W", "--worktree") or not files.command.has("-S", "--staged"):
        files.write(["."] if files.command.has("--pathspec-from-file") else operands)


def _git_show(files: Files, operands: Sequence[str]) -> None:
    """An operand is a file if it follows `--` or `revision:`, or if no revision is named so."""
    command = files.command
    dashes = command._arguments.after_dashes
    for index, word in enumerate(operands, 1):
        if ":" in word:
            files.read([word.partition(":")[2]])
        elif (
            word.startswith((".", "/")) or "/." in word or (dashes is not None and index >= dashes)
        ):
            files.read([word])


_ROLES: dict[str, Callable[[Files, Sequence[str]], None]] = {
    "none": lambda files, operands: None,
    "read": Files.read,
    "write": Files.write,
    "delete": Files.delete,
    "first": lambda files, operands: files.read(operands[:1]),
    "tee": lambda files, operands: files.write(operands, files.command.stdin),
    "awk": lambda files, operands: files.read([word for word in operands if "=" not in word]),
    "edit": _edit,
    "filter": _filter,
    "copy": _copy,
    "dd": _dd,
    "find": _find,
    "tar": _tar,
    "zip": _zip,
    "download": _download,
    "keygen": _keygen,
    "git checkout": _git_checkout,
    "git restore": _git_restore,
    "git show": _git_show,
}
