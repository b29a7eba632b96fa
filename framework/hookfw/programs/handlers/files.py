"""Programs whose files take more than a row to find: copiers, archivers, dd, sed and awk."""

from __future__ import annotations

import os

from hookfw.base.words import code, derived, joined
from hookfw.programs.effects import Effect, reads_of, uploads_of, writes_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hookfw.programs.effects import Launch, Write
    from hookfw.programs.matching import Match

_LONGEST_FOLDER = 1024
_NETWORKED = ("scp", "rsync", "aws", "gcloud", "gsutil", "rclone")  # to these, `a:b` is elsewhere


def save_input(match: Match) -> Sequence[Effect]:
    return writes_of(match.command, match.targets, match.how, match.command.stdin)


def awk(match: Match) -> Sequence[Effect]:
    return reads_of(match.command, [word for word in match.targets if "=" not in word])


def awk_commands(match: Match) -> list[Launch]:
    """Return the shell commands that an awk program starts."""
    program = joined(match.command.values("-e", "--source") or match.operands[:1], "\n")
    if "system" not in program and not ("|" in program and '"' in program):
        return []
    from hookfw.programs.handlers.awk import launches_in

    return launches_in(program, match.command)


def sed(match: Match) -> Sequence[Effect]:
    command, files = match.command, match.targets
    # BSD's sed takes `-i .bak` where GNU's takes `-i.bak`. No script starts like a suffix.
    has_script_first = not command.has(*match.row.script)
    if command.has("-i", "-I") and has_script_first and joined(match.operands[:1])[:1] in "._~":
        files = files[1:]
    return reads_of(command, files) if match.row.effect == "reads" else writes_of(command, files)


def sed_commands(match: Match) -> list[Launch]:
    """Return the shell commands that a sed script starts."""
    command = match.command
    script = joined(command.values("-e", "--expression") or command.operands[:1], "\n")
    # An `e` that runs anything stands alone, or among the flags of a substitution.
    words = "".join(letter if letter.isalpha() else " " for letter in script[:4096]).split()
    if not any(word.strip("gpiImM") == "e" for word in words):
        return []
    from hookfw.programs.handlers.sed import launches_in

    return launches_in(script, command)


def dd(match: Match) -> Sequence[Effect]:
    command = match.command
    inputs = [derived(word[3:], word) for word in match.operands if word.startswith("if=")]
    outputs = [derived(word[3:], word) for word in match.operands if word.startswith("of=")]
    return [*reads_of(command, inputs), *writes_of(command, outputs, match.how, command.stdin)]


def copy(match: Match) -> Sequence[Effect]:
    command = match.command
    sources, target = _sources_and_target(match)
    effects = reads_of(command, [word for word in sources if not _is_remote(match, word)])
    if not _is_remote(match, target):
        return [*effects, *_copies(match, sources, target)]
    if match.how == "mirrors" and not command.world.is_scratch(target.partition(":")[2]):
        loss = f"deletes what is not in its source from {code(target)}"
        effects.append(Effect("destroys", command, "remote files", target, loss))
    return effects


def transfer(match: Match) -> Sequence[Effect]:
    """Return what a copy to or from a cloud's storage does with this machine's files."""
    command = match.command
    *sources, target = match.names or [""]
    local = [word for word in sources if not _is_remote(match, word)]
    if _is_remote(match, target) or (local and not command.is_known(target)):
        return uploads_of(command, local)
    gives_contents = match.row.how != "replaces" or command.has("--recursive")
    return _copies(match, [f"{word}/." for word in sources] if gives_contents else sources, target)


def move(match: Match) -> Sequence[Effect]:
    sources, target = _sources_and_target(match)
    return [
        *reads_of(match.command, sources),
        *writes_of(match.command, sources, "moves"),
        *_copies(match, sources, target),
    ]


def link(match: Match) -> Sequence[Effect]:
    links = _copies(match, *_sources_and_target(match))
    for write in links:
        write.source = None  # a link is no copy
    return links


def _sources_and_target(match: Match) -> tuple[Sequence[str], str]:
    folders = list(filter(None, match.command.values("-t", "--target-directory")))
    if folders and match.operands:
        return match.operands, derived(folders[0].rstrip("/") + "/", folders[0])
    if len(match.operands) < 2:
        return (), ""
    return match.operands[:-1], match.operands[-1]


def _is_remote(match: Match, word: str) -> bool:
    return match.command.pack.name in _NETWORKED and ":" in word.partition("/")[0]


def _copies(match: Match, sources: Sequence[str], target: str) -> list[Write]:
    """Return a write for each source, at the place where it lands."""
    command, how = match.command, match.how
    is_folder = len(sources) > 1 or target.endswith("/")
    is_folder = is_folder or command.site.disk.is_folder(os.path.join(command.cwd, target))
    goes_inside = is_folder and not command.has("-T", "--no-target-directory")
    copies = []
    for word in sources:
        gives_contents = f"/{word}".endswith(("/", "/.") if command.program == "rsync" else "/.")
        originals = [] if _is_remote(match, word) else command.files(word, follow=False)
        for original in originals or [""]:
            landing = target
            if goes_inside and not gives_contents and len(target) < _LONGEST_FOLDER:
                landing = f"{target}/{os.path.basename(original or word.partition(':')[2])}"
            for write in writes_of(command, [landing], how):
                write.source = original
                copies.append(write)
    return copies


def tar(match: Match) -> Sequence[Effect]:
    command, operands = match.command, match.operands
    letters = {name[1:] for name, _ in command.options}
    archives = command.values("-f", "--file")
    if operands and operands[0] == command.argv[1]:  # the old form, with no dash
        letters, operands = letters | set(operands[0]), operands[1:]
        if "f" in letters and not archives:
            archives, operands = operands[:1], operands[1:]
    folder = (command.values("-C", "--directory") or ["."])[-1][:_LONGEST_FOLDER]
    if letters & {"c", "r", "u", "-create"}:
        members = [derived(os.path.join(folder, word), word) for word in operands]
        return [*reads_of(command, members), *writes_of(command, archives, match.how)]
    targets = [folder] if letters & {"x", "-extract"} and "O" not in letters else []
    return [*reads_of(command, archives), *writes_of(command, targets, match.how)]


def zip_archive(match: Match) -> Sequence[Effect]:
    command, operands = match.command, match.operands
    if command.has("-d", "--delete"):  # the other operands are in the archive
        return writes_of(command, operands[:1])
    if "-x" in command.argv:  # all that follows is left out
        excluded = len(command.argv) - command.argv.index("-x") - 2
        operands = operands[: len(operands) - excluded]
    return [*writes_of(command, operands[:1]), *reads_of(command, operands[1:])]
