"""Applying packs to a command: the rows that match give its effects, and what it starts."""

from __future__ import annotations

from hookfw.base.globs import is_within
from hookfw.base.words import derived, is_name, joined
from hookfw.programs.effects import (
    CONTAINER,
    HERE,
    SENDS,
    Effect,
    Launch,
    reads_of,
    script_launch,
    uploads_of,
    writes_of,
)
from hookfw.programs.options import Arguments, holds_options
from hookfw.programs.pack import NO_PACK, Row, builtin_pack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from hookfw.programs.command import Command

# With one of these options, a command only says what it would do, or keeps what it would show.
_DRY_RUNS = "--help|--dry-run|--dryrun|--what-if|--preview-only"
_REHEARSALS = {
    "destroys": f"{_DRY_RUNS}|--dryRun|--pretend|--dump-sql",
    "publishes": f"{_DRY_RUNS}|--local",
    "reveals": "--help|-o|--output|--out-file|--clip|--query",
    "kills": "--help|--version",
}
# The general rule. Its handler is loaded only for a command with a word that starts like a verb.
_BY_VERB = Row({"effect": "destroys", "handler": "subcommands.effects"})
VERB_STEMS = (
    *("del", "destroy", "purge", "wipe", "erase", "nuke", "oblit", "expunge", "deprov", "drop"),
    *("trunc", "remove", "rm", "termin", "prune", "teardown", "reset", "flush", "clear", "empty"),
    *("rotate", "revoke", "regen", "roll", "renew", "merge"),
)
_BETWEEN_WORDS = str.maketrans("-_:=", "    ")
_STEPS_TO_A_TOOL = ("run", "exec", "x", "dlx", "workspace")
_MOST_NARROWINGS = 8
# What is installed in such a folder is a tool, and no script of the user's.
_TOOL_FOLDERS = ("/usr/", "/bin/", "/sbin/", "/opt/", "/etc/", "/nix/")
_TOOL_FOLDER_NAMES = ("env/bin/", "node_modules/", "/.nvm/", "/.sdkman/", "/.asdf/", "/.cargo/")


class Deletion(Effect):
    """The deleting of a `file`, or of a whole `tree`. `word` is the argument that names it."""

    def __init__(self, command: Command, what: str, word: str) -> None:
        super().__init__("destroys", command, what, command.path(word) or word)
        self.word = word


class Match:
    """A row that a command matches. `operands` are those after the words of its pattern."""

    def __init__(self, command: Command, arguments: Arguments, row: Row, end: int) -> None:
        self.command = command
        self.arguments = arguments
        self.row = row
        self.operands = arguments.operands[end:]
        while row.place and self.operands and holds_options(self.operands[0]):
            del self.operands[0]
        self._end = end

    @property
    def doubts(self) -> int:
        """How many of its operands may be the values of unlisted options."""
        doubtful = self.arguments.doubtful
        return sum(1 for at, option in doubtful.items() if at >= self._end and option)

    @property
    def targets(self) -> Sequence[str]:
        """The words that the row's effect is about."""
        row = self.row
        if row.option:
            return self.arguments.values(*row.option)
        starts_with_script = bool(row.script) and not self.arguments.has(*row.script)
        return self.operands[starts_with_script + row.after_operands :][: row.count] or row.default

    @property
    def names(self) -> list[str]:
        """The targets, without those that may be options' values, unless there is no other."""
        arguments = self.arguments
        doubtful = {arguments.operands[at] for at, option in arguments.doubtful.items() if option}
        targets = list(self.targets)
        return [word for word in targets if word not in doubtful] or targets[-1:]

    @property
    def how(self) -> str:
        """How it writes. An option that the pack lists under `keeps` makes it gentle."""
        pack = self.arguments.pack
        if self.row.how in ("replaces", "mirrors") and pack.any_matches(pack.keeps, self.arguments):
            return "edits"
        return self.row.how or "edits"

    def handled(self) -> list[Any]:
        """Return what the row's handler makes of the command."""
        module, _, name = self.row.handler.partition(".")
        handlers = __import__(f"hookfw.programs.handlers.{module}", fromlist=[name])
        return list(getattr(handlers, name)(self))


def matches_of(command: Command, group: str, arguments: Arguments | None = None) -> list[Match]:
    """Return the matching rows of one of the groups in `Rows`, by default in the built-in pack."""
    if arguments is None and not getattr(command.pack.all_rows, group):
        return []
    arguments = arguments or command.arguments
    matches = []
    for row in getattr(arguments.pack.rows_for(arguments), group):
        if (end := row.end_in(arguments)) is not None:
            matches.append(Match(command, arguments, row, end))
    return matches


def _users_arguments(command: Command) -> list[Arguments]:
    """Read the command once for each user's pack, so that none changes what another sees."""
    if not (packs := command.site.call.packs):
        return []
    return [Arguments(pack, command.argv[1:]) for pack in packs if pack.is_for(command.program)]


def _all_matches(command: Command, group: str) -> list[Match]:
    matches = matches_of(command, group)
    for arguments in _users_arguments(command):
        matches += matches_of(command, group, arguments)
    return matches


def file_effects_of(command: Command) -> list[Effect]:
    return _effects_of_all(_all_matches(command, "on_files"))


def other_effects_of(command: Command) -> list[Effect]:
    effects = []
    if matches := _all_matches(command, "others"):
        effects = _effects_of_all([match for match in matches if not _is_rehearsal(match)])
    if _may_have_verb(command) and not any(effect.kind == "destroys" for effect in effects):
        match = Match(command, command.arguments, _BY_VERB, 0)
        effects += [] if _is_rehearsal(match) else match.handled()
    return effects


def _may_have_verb(command: Command) -> bool:
    words = command.argv[1:]
    is_fully_known = command.pack is not NO_PACK and not command.pack.holds_data
    if command.launches and (script := command.launches[0].file):
        words = [script.rpartition("/")[2], *words]
    elif command.is_followed or command.launches or is_fully_known:
        return False
    text = " ".join(words)[:2000].lower().translate(_BETWEEN_WORDS)
    return any(word.startswith(VERB_STEMS) for word in text.split())


def _effects_of_all(matches: list[Match]) -> list[Effect]:
    effects = []
    for match in matches:
        for effect in _effects(match):
            effect.is_declared = match.arguments.pack is not match.command.pack
            effects.append(effect)
    return effects


def _is_rehearsal(match: Match) -> bool:
    arguments, kind = match.arguments, match.row.effect
    pack, own = arguments.pack, arguments.pack.rehearsals
    options = _REHEARSALS.get(kind) if own is None else own
    if options and not pack.any_matches([f"!{options}"], arguments):
        return True
    if own is not None or kind not in ("destroys", "publishes"):
        return False
    argv = match.command.argv
    # Before another word, `-h` may name a host. `help` may be the name of what is destroyed.
    if argv[-1] == "-h" or "-help" in argv or argv[1:2] == ["help"]:
        return True
    return kind == "publishes" and argv[-1] == "help"


def _effects(match: Match) -> Sequence[Effect]:
    command, row = match.command, match.row
    if row.handler:
        return match.handled()
    if row.how == SENDS:
        return uploads_of(command, match.targets)
    if row.effect == "reads" and row.what in ("", "file"):
        return reads_of(command, [*match.targets, *_narrowed(match)])
    if row.effect == "writes" and row.what in ("", "file", "folder"):
        writes = writes_of(command, match.targets, match.how)
        for write in writes:
            write.what = row.what or write.what
        return writes
    if row.effect == "destroys" and row.what in ("file", "tree"):
        deletions = [Deletion(command, row.what, word) for word in match.targets]
        return [*writes_of(command, match.targets, row.how or "deletes"), *deletions]
    names = match.names
    effect = Effect(row.effect, command, row.what, " ".join(names), lambda: _loss(match, names))
    effect.how = row.how
    return [effect]


def _narrowed(match: Match) -> list[str]:
    """Return the files that a search is narrowed to, as by `grep --include`."""
    if not (patterns := match.arguments.values(*match.row.narrowed_by)[:_MOST_NARROWINGS]):
        return []
    wanted = [pattern for pattern in patterns if not pattern.startswith("!")]
    return [f"{folder}/{pattern}" for pattern in wanted for folder in match.targets]


def _loss(match: Match, names: list[str]) -> str:
    if match.row.effect != "destroys":
        return ""
    from hookfw.programs.stores import loss_of

    return loss_of(match.command, match.row.what, names)


def launches_of(command: Command) -> list[Launch]:
    """Return what the command starts. In each pack, the first row that starts anything counts."""
    launches = _first_launches(matches_of(command, "starting")) or _script_file(command)
    extra = []
    for arguments in _users_arguments(command):
        extra += _first_launches(matches_of(command, "starting", arguments))
    if command.pack.starts_tools and not any(launch.kind == "command" for launch in launches):
        extra += _started_tool(command)
    for launch in extra:
        launch.is_aside = True
    return launches + extra


def _first_launches(matches: list[Match]) -> list[Launch]:
    for match in matches:
        row = match.row
        launches = match.handled() if row.handler else _launches(match)
        for launch in launches:
            launch.folder = launch.folder or joined(match.arguments.values(*row.folder)[-1:])
            if row.place:
                launch.place, launch.is_aside = row.place, True
                launch.destination = " ".join(match.operands[: row.after_operands])
        if launches:
            return launches
    return []


def _launches(match: Match) -> list[Launch]:
    row, argv = match.row, match.command.argv
    if row.option or row.run_as == "scripts":
        return [script_launch(text) for text in match.targets]
    if marks := [argv.index(mark) for mark in row.after if mark in argv]:
        words = argv[min(marks) + 1 :]
        if not (words and words[0].startswith("-")):  # else the program came before the mark
            return _launches_from(match, words)
    words = [*_entry_point(match), *match.targets]
    starts = range(1 + match.doubts if row.is_lenient else 1)  # judge each way to read it
    return [launch for start in starts for launch in _launches_from(match, words[start:])]


def _entry_point(match: Match) -> list[str]:
    """Return the program that a container starts: a given one, or a tool that names its image."""
    if not match.row.program_from or not match.operands:
        return []
    if given := match.arguments.values(*match.row.program_from):
        return [given[-1]] if given[-1] else []
    image = match.operands[0].rpartition("/")[2].partition(":")[0].partition("@")[0]
    names_program = match.targets and builtin_pack(match.targets[0].rpartition("/")[2]).name
    return [image] if builtin_pack(image).is_tool and not names_program else []


def _launches_from(match: Match, words: Sequence[str]) -> list[Launch]:
    if words and match.row.run_as == "script":
        return [script_launch(joined(words, " "))]
    if words and match.row.place and (len(words) == 1 or " " in words[0].partition("=")[0]):
        return [script_launch(words[0])]  # a whole command line, as in `heroku run "a && b"`
    return command_launches(words)


def command_launches(words: Sequence[str]) -> list[Launch]:
    """Return the command that a wrapper's words spell, after any `NAME=value`."""
    env = []
    for index, word in enumerate(words):
        name, equals, value = word.partition("=")
        if equals and is_name(name):
            env.append((name, derived(value, word)))
        elif word not in ("-", "--"):
            launch = Launch("command", [_without_version(word), *words[index + 1 :]])
            launch.env = env
            return [launch]
    return []


def _without_version(word: str) -> str:
    """Return `prisma` for `prisma@6`."""
    folder, slash, name = word.rpartition("/")
    if "@" not in name[1:] or "$" in name:
        return word
    return folder + slash + name.partition("@")[0]


def _script_file(command: Command) -> list[Launch]:
    path = command.argv[0]
    if "/" in path and path.endswith((".sh", ".bash")):
        return [Launch("shell", command.argv, file=path)]
    if "/" in path and path.endswith((".py", ".js", ".rb", ".pl")):
        return [Launch("other", file=path)]
    return []


def _started_tool(command: Command) -> list[Launch]:
    """Return the tool that the command starts by name, as `yarn prisma` and `php artisan` do."""
    operands, packs = command.operands, command.site.call.packs
    for index, word in enumerate(operands[:6]):
        if index and operands[index - 1] == "workspace":
            continue
        name = _without_version(word).rpartition("/")[2]
        if builtin_pack(name).is_tool or any(pack.is_for(name) for pack in packs):
            launch = Launch("command", [name, *command.argv[command.argv.index(word, 1) + 1 :]])
            launch.is_tool = True
            return [launch]
        if index not in command.arguments.doubtful and word not in _STEPS_TO_A_TOOL:
            break
    return []


def reader_of(command: Command) -> str:
    """Return the reader for the script that a command starts. It takes no look at the disk."""
    launch = command.unread
    if launch and launch.kind == "other":
        return "inline"
    if any(one.is_fed and one.kind == "shell" for one in command.launches):
        return "shell"
    if command.place != HERE:  # of other places, only a container often has the project's files
        in_project = is_within(command.path(".") or "", command.site.call.world.root)
        if command.place != CONTAINER or not in_project:
            return ""
    for match in matches_of(command, "reading_scripts"):
        return match.row.reader
    path = launch.file if launch else command.argv[0]
    if not launch and "/" not in path:
        return ""
    is_tool = path.startswith(_TOOL_FOLDERS) and not path.startswith(command.cwd + "/")
    return "" if is_tool or any(name in path for name in _TOOL_FOLDER_NAMES) else "shell"
