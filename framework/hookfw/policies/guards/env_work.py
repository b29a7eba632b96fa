"""Whether one read of an environment file shows a value, and whether one write loses any."""

from __future__ import annotations

import os
import re

from hookfw.base.edits import as_seen, edits_in
from hookfw.base.globs import is_within
from hookfw.policies.secrets import detector, printing
from hookfw.policies.secrets.by_value import KnownValues
from hookfw.policies.secrets.filters import NotUnderstood, filtered, marked_lines
from hookfw.policies.secrets.flow import Flow
from hookfw.world import env_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hookfw import Command, Context, Effect, Write
    from hookfw.policies.secrets.filters import Line

_LARGEST_FILE = 256 << 10
# For a file that cannot be read now: it is elsewhere, or has yet to be made.
_STAND_IN = "SOME_PASSWORD=wintry=2031:noon\nOTHER=two words\n"
_COPIERS = ("cp", "mv", "ln", "install")
_SHELLS = ("set", "sh", "bash", "zsh")  # with `-x`, they print each assignment
_SEARCHERS = ("grep", "rg")
_MOST_SOUGHT = 20
_EDITORS = ("sed", "perl")
_KEEPING_OPTIONS = {
    "tee": ("-a", "--append"),
    "cp": ("-n", "--no-clobber"),
    "mv": ("-n", "--no-clobber"),
}


class EnvWork:
    """What one call does with environment files."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._world = ctx.world
        self._from_templates: dict[str, Command] = {}
        self._tested_first: set[str | None] = set()
        self._tests: dict[int, Command] = {}  # by position
        self._texts: dict[str, str] = {}
        self._last_printers: dict[str, int] = {}  # for a file's text, where a secret is printed
        self._is_traced = any(one.program in _SHELLS and one.has("-x") for one in ctx.commands)
        self._names_sought = _names_sought(ctx.commands)
        self._copies: dict[str, Write] = {}  # the first write that brings a file another's values
        for write in ctx.writes:
            sources = write.command.reads if write.command else ()
            if any(one != write.path and self._world.is_env_file(one) for one in sources[:10]):
                self._copies.setdefault(write.path, write)
        for command in ctx.commands:
            if command.program in ("test", "[", "[["):
                self._tests[command.position] = command
                paths = set(map(command.path, command.argv[1:]))
                self._tested_first |= paths - self._from_templates.keys()
            elif command.program in ("cp", "cat") and self._reads_only_templates(command):
                for write in command.writes:
                    self._from_templates.setdefault(write.path, command)

    def shows_values(self, read: Effect) -> bool:
        command = read.command
        if not command:
            return read.is_shown and not self._is_template(read.target)
        is_edited = any(write.path == read.target for write in command.writes)
        if is_edited and command.pack.name in _EDITORS and not command.prints_input:
            return False  # it is judged as a write
        if command.program in _COPIERS and command.place == "here":
            return not all(self._stays_guarded(write) for write in command.writes)
        is_live = command.place == "here" and command.program != "git"
        text = self._text(read.target) if is_live else ""
        lines = _lines_of(self._with_names_sought(text) if text else _STAND_IN)
        ways_out = Flow(self._ctx, not text).read_by(command, lines)
        if not any(ways_out) and not self._is_printed_once_loaded(command, text or _STAND_IN):
            return False
        return not (is_live and self._is_template(read.target))

    def _with_names_sought(self, text: str) -> str:
        """Add the settings that the call searches for in vain: an earlier step may write them."""
        missing = [name for name in self._names_sought if name not in text]
        return "".join([*(f"{name}=two words\n" for name in missing), text])

    def loses_values(self, write: Write) -> bool:
        command, path = write.command, write.path
        program = command.program if command else ""
        if write.deleted:  # a rename is judged by where the file lands
            return write.how != "moves" and not self._is_template(path)
        if write.how == "appends" or write.what == "folder" or program == "touch":
            return False
        if command and command.has(*_KEEPING_OPTIONS.get(program, ())):
            return False
        if command and self._from_templates.get(path) is command and path in self._tested_first:
            return False
        if command and self._runs_only_if_missing(command, path):
            return False
        if write.how == "edits" and (not command or command.pack.name in _EDITORS):
            return self._edit_loses_values(write)
        if not _is_one_file(path) or self._copies.get(path, write) is not write:
            return True
        if not self._world.exists(path) or self._is_template(path):
            return False
        return not self._text(path) or bool(_changed(self._text(path), write.content or ""))

    def _runs_only_if_missing(self, command: Command, path: str) -> bool:
        """Whether it is the second half of `[ -f FILE ] || ...`."""
        test = self._tests.get(command.position - 1)
        if not test or test.argv[1:2] not in (["-f"], ["-e"]) or not test.argv[2:]:
            return False
        is_or = f"{' '.join(test.argv)} ||" in str(self._ctx.tool_input.get("command"))
        return is_or and test.path(test.argv[2]) == path

    def replaces_a_secret(self, edit: Write) -> bool:
        """Whether an edit in place takes a secret out of a file."""
        before, after = self._text(edit.path), self._text_after(edit)
        return after is not None and bool(self._secrets_gone(before, after))

    def _edit_loses_values(self, edit: Write) -> bool:
        before, after = self._text(edit.path) or _STAND_IN, self._text_after(edit)
        if after is None:
            return not self._is_template(edit.path)
        if edit.command:
            wording = " ".join(edit.command.argv)
        else:
            wording = "\n".join(old for old, _ in edits_in(self._ctx.tool_input))
        names = set(re.findall(r"\w+", wording))
        has_copy = self._ctx.keeps_copies and is_within(edit.path, self._world.root)
        left = _values_in(after)
        for name in self._secrets_gone(before, after):
            if not (has_copy and name in names and left.get(name)):
                return True
        dropped = [name for name in _changed(before, after) if not left.get(name)]
        return sum(name not in wording for name in dropped) > 1

    def _text_after(self, edit: Write) -> str | None:
        """Return what an edit in place makes of a file, or None if that cannot be worked out."""
        text = self._text(edit.path)
        if edit.command:
            try:
                lines = filtered(edit.command, _lines_of(text or _STAND_IN), not text)
            except NotUnderstood:
                return None
            return "\n".join(line.text for line in lines)
        text = as_seen(text)
        for old, new in edits_in(self._ctx.tool_input):
            if not old or old not in text:
                return None
            text = text.replace(old, new)
        return text

    def _secrets_gone(self, before: str, after: str) -> list[str]:
        """Return the name of each setting whose secret is nowhere in the text afterwards."""
        known = KnownValues(self._ctx.project_dir, self._ctx.cwd)
        names = []
        for setting in env_files.settings_in(before):
            line = f"{setting.name}={setting.value}"
            if setting.value in after:
                continue
            secrets = [line[one.start : one.end] for one in detector.recognised(line, known=known)]
            secrets += known.secrets_in(setting.name, setting.value)[:1]
            if not all(secret in after for secret in secrets):
                names.append(setting.name)
        return names

    def _is_printed_once_loaded(self, reader: Command, text: str) -> bool:
        if reader.program in ("source", ".") and self._is_traced:
            return True
        if text not in self._last_printers:
            reader.charge(len(self._ctx.commands))
            shown = printing.shown_secrets(self._ctx, _values_in(text))
            positions = [command.position for command, _ in shown]
            self._last_printers[text] = max(positions, default=0)
        return self._last_printers[text] > reader.position

    def _stays_guarded(self, write: Write) -> bool:
        is_guarded = self._world.is_env_file(write.path) and not self._world.is_temp(write.path)
        return write.deleted or is_guarded

    def _text(self, path: str) -> str:
        """Return a file's text, or "" if that is not known."""
        if path not in self._texts:
            is_known = self._world.is_live and path not in self._copies
            text = (self._world.read_text(path, _LARGEST_FILE) if is_known else None) or ""
            self._texts[path] = text if len(text.encode()) < _LARGEST_FILE else ""
        return self._texts[path]

    def _is_template(self, path: str) -> bool:
        """Whether a file holds no more than its committed template, or is made from one."""
        if path in self._from_templates and not self._world.exists(path):
            return path not in self._copies
        lines = set(map(str.strip, self._text(path).splitlines())) - {""}
        return bool(lines) and env_files.is_in_committed_template(path, lines)

    def _reads_only_templates(self, command: Command) -> bool:
        names = [os.path.basename(path).replace("-", ".") for path in command.reads]
        return bool(names) and all(map(self._world.is_template, names))


def _names_sought(commands: Sequence[Command]) -> list[str]:
    """Return the words in the patterns of a call's searches."""
    searches = [one for one in commands if one.pack.name in _SEARCHERS][:_MOST_SOUGHT]
    patterns = [text for one in searches for text in one.values("-e") or one.operands[:1]]
    return re.findall(r"(?<![\\\w])[A-Za-z_]{3}\w*", " ".join(patterns))[:_MOST_SOUGHT]


def _values_in(text: str) -> dict[str, str]:
    return {setting.name: setting.value for setting in env_files.settings_in(text)}


def _changed(before: str, after: str) -> list[str]:
    """Return the name of each setting that no longer has its value."""
    kept = {(one.name, one.value) for one in env_files.settings_in(after)}
    settings = env_files.settings_in(before)
    return [one.name for one in settings if one.value and (one.name, one.value) not in kept]


def _is_one_file(path: str) -> bool:
    return set(path).isdisjoint("$`*?")


def _lines_of(text: str) -> list[Line]:
    """Return a file's lines with the values marked. A line that is no setting is all a value."""
    lines = marked_lines(text, [(one.start, one.end) for one in env_files.settings_in(text)])
    for line in lines:
        is_plain = "=" in line.text or line.text.strip()[:1] in ("", "#", '"', "'")
        if not is_plain:
            line.marks = "v" * len(line.text)
    return lines
