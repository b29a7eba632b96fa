"""Reading packs, which say what programs do: the built-in ones, a config's and a source's.

A pack comes out as the plain data that `programs/pack.py` takes.
"""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

from hookfw.api.event import Event
from hookfw.base.errors import HookfwError, Place
from hookfw.base.json_types import JsonObject
from hookfw.config import yaml_tree
from hookfw.config.shapes import (
    Choice,
    Count,
    Fields,
    Flag,
    Key,
    ListOf,
    OrNothing,
    Record,
    Schema,
    Text,
)
from hookfw.config.yaml_tree import Node
from hookfw.programs.effects import CONTAINER, KINDS, REMOTE
from hookfw.programs.pack import GLOBS, INDEX, SECRETS
from hookfw.world.state import ReplayWorld

PACKS_FILE = ".hookfw-programs.yaml"  # in a source
# These keys of a row name options that take a value, so `valued` need not repeat them.
_NAMING_OPTIONS = ("option", "folder", "narrowed_by", "program_from")
_HOW = ("edits", "replaces", "deletes")
_HARMS = ("destroys", "publishes", "reveals", "kills")
_RUNS_ONLY = ("place", "as", "after", "folder")


@dataclass(frozen=True)
class _OneOrMore:
    """A list of texts, or one alone. With `splits`, blanks part them too."""

    item: Text
    splits: bool = False

    def read(self, node: Node, name: str) -> list[str]:
        read = self._list().read(node, name)
        texts = [read] if isinstance(read, str) else read
        return " ".join(texts).split() if self.splits else [" ".join(t.split()) for t in texts]

    def schema(self) -> Schema:
        return self._list().schema()

    def _list(self) -> ListOf:
        return ListOf(self.item, may_be_empty=False, or_single=self.item)


_WORDS = _OneOrMore(Text(), splits=True)
_NAMES = _OneOrMore(Text({"/": "must be a program's name, without its folder."}), splits=True)
_OPTION_NAMES = _OneOrMore(Text({r"(^|\s)[^-\s]": "must be options, such as --env."}), splits=True)
_PATTERNS = _OneOrMore(Text({r"(^|\s)\||\|(\s|$)": "cannot have a blank beside `|`: write a|b."}))
_SECRET_OPTIONS = _OneOrMore(
    Text({r"(^|[\s|])([^-\s][^\s]*|-\*?)$": "must end in options, as in `login -p|--pin`."})
)
_OPTIONS = Record(
    "`options`",
    {
        "valued": Key(_OPTION_NAMES, "Options that take a value."),
        "flags": Key(_OPTION_NAMES, "Options that take none."),
        "attached": Key(_OPTION_NAMES, "Options that take a value only if it is attached."),
        "pairs": Key(_OPTION_NAMES, "Options that take two words."),
        "last": Key(_OPTION_NAMES, "Options after which all words are operands."),
        "abbreviated": Key(_OPTION_NAMES, "Long options that may be shortened."),
        "unlisted": Key(Choice(("flags", "valued")), "What all other options are."),
        "long": Key(Flag(), "true makes -name one option, and not a bundle of letters."),
        "end_after": Key(Count(), "Options end after this many operands."),
        "prefix": Key(Text(), "Options before the subcommand get this before their names."),
    },
)
_ROW_KEYS = {
    "match": Key(_PATTERNS, "Patterns for the words after the program. Default: every use."),
    "effect": Key(Choice(KINDS), ", ".join(KINDS) + "."),
    "what": Key(Text(), "What the effect is on, such as `database`."),
    "how": Key(Choice(_HOW), "How a file is written. Default: edits."),
    "options": Key(_OPTIONS, "The options of this subcommand."),
    "after_operands": Key(Count(), "The target starts after this many more operands."),
    "count": Key(Count(), "The target is at most this many operands."),
    "option": Key(_OPTION_NAMES, "The target is the value of these options."),
    "script": Key(_OPTION_NAMES, "The first operand is a script, unless one of these gives it."),
    "default": Key(_WORDS, "The target if the command names none."),
    "place": Key(Choice((CONTAINER, REMOTE)), "Where the command that it starts runs."),
    "as": Key(Choice(("script", "scripts")), "A shell gets the words joined, or each of them."),
    "after": Key(_WORDS, "The command that it starts follows one of these words, if one is there."),
    "folder": Key(_OPTION_NAMES, "Options that give the folder of the command that it starts."),
}
_BUILTIN_ROW_KEYS = {
    "how": Key(Choice((*_HOW, "creates", "mirrors", "removes", "shreds", "sends")), "How it goes."),
    "handler": Key(Text(), "The function in programs/handlers/ that finds the effects."),
    "reader": Key(Text(), "The module in shell/scripts/ that reads what it starts."),
    "narrowed_by": Key(_OPTION_NAMES, "Options that name the files to search within the target."),
    "program_from": Key(_OPTION_NAMES, "Options that give the program which it starts."),
}
_EXAMPLE = Record(
    "an example",
    {
        "bash": Key(Text(), "A shell command.", required=True),
        "effects": Key(
            ListOf(Choice(KINDS)), "All the kinds of effect that it has.", required=True
        ),
    },
)
_PACK_KEYS = {
    "name": Key(_NAMES, "The program's names, or globs.", required=True),
    "options": Key(_OPTIONS, "How its options are read."),
    "commands": Key(ListOf(Record("a command", _ROW_KEYS), may_be_empty=False), "What it does."),
    "secrets": Key(_SECRET_OPTIONS, "Options whose value is a secret, after any subcommand."),
    "keeps": Key(_PATTERNS, "Patterns under which it keeps a file that it would replace."),
    "rehearsals": Key(Text(may_be_empty=True), "Options, as a|b, with which it does nothing."),
    "examples": Key(OrNothing(ListOf(_EXAMPLE)), "Cases for `hookfw test` and `validate`."),
}
_FETCHES = {
    "from": Key(_OPTION_NAMES, "Options whose value is also a URL."),
    "hidden_by": Key(_OPTION_NAMES, "Options that hide where it goes."),
    "one_url": Key(Flag(), "true if a URL is followed by the request's fields."),
}
_BUILTIN_PACK_KEYS = {
    "commands": Key(ListOf(Record("a command", _ROW_KEYS | _BUILTIN_ROW_KEYS)), "What it does."),
    "prints": Key(_PATTERNS, "Patterns under which it prints what it reads."),
    "fetches": Key(Record("`fetches`", _FETCHES), "Its operands are URLs."),
    "language": Key(Text(), "The language of the code that it is given."),
    "starts_tools": Key(Flag(), "true if it starts other tools by name, as `yarn prisma` does."),
    "is_tool": Key(Flag(), "true if those start it. The default is true if it can do harm."),
    "holds_data": Key(Flag(), "true if a destroying verb counts, though no row has it."),
    "spares": Key(_PATTERNS, "Patterns under which such a verb loses nothing."),
    "judged_when_unknown": Key(Flag(), "true judges it in a script even if an operand is unknown."),
}
PACKS = OrNothing(ListOf(Record("a program", _PACK_KEYS)))
_BUILTIN_PACKS = ListOf(Record("a program", _PACK_KEYS | _BUILTIN_PACK_KEYS))


@dataclass(frozen=True)
class PackExample:
    bash: str
    effects: list[str]
    place: Place


@dataclass(frozen=True)
class Packs:
    """The packs of one config or source, and their examples."""

    programs: list[JsonObject] = field(default_factory=list)
    examples: list[PackExample] = field(default_factory=list)

    def failures(self) -> list[HookfwError]:
        """Return an error for each example whose command has other effects than it says."""
        errors = []
        for example in self.examples:
            call = {"tool_name": "Bash", "tool_input": {"command": example.bash}}
            event = Event(
                {"hook_event_name": "PreToolUse", **call}, os.path.dirname(example.place.file)
            )
            event.place_in(ReplayWorld(hides_setup=True), self.programs)
            if (found := event.call.kinds & set(KINDS)) != set(example.effects):
                message = f"This example has the effects [{', '.join(sorted(found))}]."
                errors.append(HookfwError(message, example.place, "Fix it, or the `commands`."))
        return errors


def read_packs(programs: list[Fields] | None) -> Packs:
    examples = [one for fields in programs or () for one in fields.get("examples") or ()]
    return Packs(
        [_read_pack(fields) for fields in programs or ()],
        [PackExample(one["bash"], one["effects"], one.place("bash")) for one in examples],
    )


def load_packs(path: str) -> Packs:
    """Read a source's file of packs. A missing one has none."""
    tree = yaml_tree.parse(yaml_tree.read_file_if_any(path), path)
    return read_packs(PACKS.read(tree, "A file of programs"))


def _read_pack(fields: Fields, is_builtin: bool = False) -> JsonObject:
    """Return a pack as dispatch takes it, without its examples."""
    pack = {key: value for key, value in fields.items() if key not in ("name", "examples")}
    rows = [_read_row(row, is_builtin) for row in fields.get("commands", ())]
    if not (is_builtin or rows or "secrets" in fields):
        hint = "Add `commands`, to say what it does."
        raise HookfwError("This program has no `commands`.", fields.node.place, hint)
    for row in () if is_builtin else fields.get("commands", ()):
        if any(text.split()[0] in fields["name"] for text in row.get("match", ())):
            raise row.error("match", "`match` repeats the program's name.", "Start after it.")
    pack |= {"names": fields["name"], "commands": rows}
    if named := [name for row in rows for key in _NAMING_OPTIONS for name in row.get(key, ())]:
        options = pack.get("options", {})
        pack["options"] = {**options, "valued": sorted({*options.get("valued", ()), *named})}
    if pack.get("holds_data") or any(map(_is_a_tools_row, rows)):
        pack["is_tool"] = True
    plain: JsonObject = json.loads(json.dumps(pack))
    return plain


def _read_row(fields: Fields, is_builtin: bool) -> JsonObject:
    if "effect" not in fields and "options" not in fields:
        hint = f"Add `effect`, as one of: {', '.join(KINDS)}."
        raise HookfwError("This command has no `effect`.", fields.node.place, hint)
    effect, what = fields.get("effect"), fields.get("what")
    starts_command = effect == "runs" and not what
    for key in _RUNS_ONLY:
        if key in fields and not starts_command:
            raise fields.error(key, f"`{key}` needs `effect: runs`, with no `what`.")
    if what and effect not in _HARMS and not is_builtin:
        raise fields.error("what", f"`what` needs one of these effects: {', '.join(_HARMS)}.")
    row = {"run_as" if key == "as" else key: value for key, value in fields.items()}
    # All that follows the start of another command is that command's, options too.
    is_plain = not row.keys() & {"handler", "reader", "option", "after"}
    if starts_command and is_plain and row.get("run_as") != "scripts":
        row["options"] = {"end_after": row.get("after_operands", 0) + 1, **row.get("options", {})}
    # An unlisted option must not hide a harm. For a well-known program's files, it rarely can.
    is_harm = effect in _HARMS and what not in ("file", "tree")
    if is_harm or "place" in row or not is_builtin:
        row["is_lenient"] = True
    return row


def _is_a_tools_row(row: JsonObject) -> bool:
    """Whether it makes a program more than a system command, such as the `rm` of `bun rm`."""
    is_harm = row.get("effect") in ("destroys", "publishes", "reveals")
    return "place" in row or (is_harm and row.get("what") not in ("file", "tree"))


def builtin_packs() -> list[Fields]:
    packs: list[Fields] = []
    for path in sorted(Path(INDEX).parent.glob("*.yaml")):
        tree = yaml_tree.parse(yaml_tree.read_file(str(path)), str(path))
        packs += _BUILTIN_PACKS.read(tree, "A file of packs")
    return packs


def builtin_index() -> str:
    """Return the text of the index, from which dispatch reads the built-in packs."""
    entries: JsonObject = {}
    secrets: JsonObject = {}
    for fields in builtin_packs():
        if "secrets" in fields:
            secrets |= dict.fromkeys(fields["name"], fields["secrets"])
        if fields.keys() == {"name", "secrets"}:
            continue
        first, *others = fields["name"]
        if taken := entries.keys() & fields["name"]:
            raise fields.error("name", f"`{taken.pop()}` already has a pack.")
        entries |= {first: _read_pack(fields, is_builtin=True), **dict.fromkeys(others, first)}
    entries[SECRETS] = secrets
    entries[GLOBS] = [name for name in entries if "*" in name]
    lines = [
        f"{name}\t{json.dumps(entries[name], separators=(',', ':'))}" for name in sorted(entries)
    ]
    return "\n".join(["# Generated from the YAML files here by `nox -s generate`.", *lines, ""])
