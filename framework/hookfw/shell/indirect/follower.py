"""Following a call's commands into what they start. Nothing is run: files are only read."""

from __future__ import annotations

import os
import sys

from hookfw.shell.evaluate.state import ShellState
from hookfw.shell.indirect.certainty import FUNCTION, MAX_TURNS, SHELL, CertainWalker
from hookfw.shell.indirect.conditions import CHECK, CHOICE, NO, WORKS, YES
from hookfw.shell.indirect.scripts import Script, ScriptFiles
from hookfw.shell.limits import TOO_MUCH, Limits, TooComplex
from hookfw.shell.paths import Disk
from hookfw.shell.programs.starters import reader_for
from hookfw.shell.syntax.parser import parse
from hookfw.shell.values import UNKNOWN, is_unknown, unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from hookfw.shell.command import Command
    from hookfw.shell.syntax.tree import Node
    from hookfw.shell.values import Launch, Stream

MAX_NESTING = 8  # scripts that start scripts
MAX_COMMANDS = 5000
_STARTING_COST = 600  # of the budget of work
_PRINTERS = frozenset(
    "cat tac head tail less more bat nl grep egrep rg sed awk cut sort uniq tr jq yq diff"  # noqa: SIM905
    " strings xxd od base64 tee column".split()
)


def indirect_commands(commands: Sequence[Command]) -> tuple[list[Command], str]:
    """What the commands start, in order, and which limit, if any, left a part of that out."""
    found: list[Command] = []
    limits, disk = Limits(""), _KnownFiles()
    files = ScriptFiles(limits)
    followed = {command.parent for command in commands}  # the shell model has been inside these
    for command in commands:
        if command not in followed and reader_for(command):
            try:
                Follower(command, files, limits, disk, found).follow(command)
            except (TooComplex, RecursionError, MemoryError) as error:
                limits.depth = 0
                files.leave_out(f"in `{command.program}`, {str(error) or TOO_MUCH}")
        if command is not commands[-1]:
            files.written.update({write.path: write.content for write in command.writes})
    return found, files.left_out


class _KnownFiles(Disk):
    """Takes a word whose value is not known to name no file."""

    def files(self, cwd: str, word: str, follow: bool = True) -> list[str]:
        if is_unknown(word) or (is_unknown(cwd) and not word.startswith("/")):
            return []
        return super().files(cwd, word, follow)


class Follower(CertainWalker):
    """Records what one direct command starts, each command with the place where it stands."""

    def __init__(
        self, starter: Command, files: ScriptFiles, limits: Limits, disk: Disk, found: list[Command]
    ) -> None:
        super().__init__(ShellState(starter._cwd, starter.env), limits, starter._branches)
        self.disk, self.commands = disk, found
        self._files, self._call_limits = files, starter._limits
        self._base = (starter.path(".") or "").rstrip("/") + "/"
        self._origins: dict[Node, str] = {}
        self._origin = ""
        self._open: list[tuple[object, ...]] = []  # the scripts that are being followed
        self._shows_output = True

    def follow(self, command: Command) -> None:
        if not (reader := reader_for(command)):
            return
        if len(self._open) >= MAX_NESTING:
            self._files.leave_out(f"scripts start scripts more than {MAX_NESTING} deep")
            return
        self.limits.charge(_STARTING_COST)
        module = f"hookfw.shell.indirect.{reader}"
        __import__(module)
        outer = self._parent, self.doubt
        self._parent = command
        self._follow_each(sys.modules[module].scripts_of(command, self._files), command)
        self._parent, self.doubt = outer

    def _follow_each(self, scripts: Iterable[Script], command: Command) -> None:
        status = WORKS
        for script in scripts:
            identity = (script.file, script.line, script.code, script.arguments)
            if identity in self._open:
                continue
            outer = self.doubt, self._shows_output
            self.doubt = max(self.doubt, YES if script.certain else CHECK, _doubt_after(status))
            self._shows_output &= script.shows_output
            self._open.append(identity)
            self.within(FUNCTION if script.is_sourced else SHELL, self._enter, script, command)
            self._open.pop()
            self.doubt, self._shows_output = outer
            if script.certain and not script.may_fail and self.status in (CHOICE, NO):
                status = self.status
            if status == NO:
                break
        self.status = status

    def _enter(self, script: Script, command: Command) -> Stream:
        outer = self.state, self._traps, self._functions, self._origin
        if not (script.is_sourced and command.origin):
            self.state = ShellState(script.cwd, {**command.env, **script.env})
            self._traps, self._functions = [], {}
            self.state.set("$0", list(script.arguments[:1]) or None)
            self.state.set("@", list(script.arguments[1:]))
        source = self.state.get("BASH_SOURCE")
        self.state.set("BASH_SOURCE", list(script.arguments[:1]) or None)
        self._origin, self.status = self._place(script, script.line), WORKS
        if isinstance(script.code, list):
            self._run(script.code, script.cwd, command.env, UNKNOWN)
        else:
            nodes = parse(script.code, self.limits)[0]
            self._note_origins(nodes, script)
            self.script(nodes, UNKNOWN)
        if self.state is not outer[0]:
            self.leave()
        self.state.set("BASH_SOURCE", source)
        self.state, self._traps, self._functions, self._origin = outer
        return UNKNOWN

    def _note_origins(self, nodes: list[Node], script: Script) -> None:
        pending, line, offset = nodes[::-1], script.line, 0
        while pending:
            node = pending.pop()
            pending += [inner for body in node.bodies for inner in body][::-1]
            if node.kind == "simple" and node.start >= offset and isinstance(script.code, str):
                line, offset = line + script.code.count("\n", offset, node.start), node.start
                self._origins[node] = self._place(script, line)

    def _place(self, script: Script, line: int) -> str:
        if not script.file:  # inline code has no file of its own
            return (self._parent and self._parent.origin) or f"{script.title}, line {line}"
        place = f"{script.file.removeprefix(self._base)} line {line}"
        return f"{place}, {script.title}" if script.title else place

    def _record(self, words: list[str], cwd: str, env: dict[str, str]) -> Command:
        if len(self.commands) >= MAX_COMMANDS:
            raise TooComplex(f"the scripts run more than {MAX_COMMANDS:,} commands")
        command = super()._record(words, cwd, env)
        command.origin, command._limits = self._origin, self._call_limits
        prints = command.program in _PRINTERS and not command.has("-q", "--quiet", "--in-place")
        is_silent = command.matches("sed -i") or command.matches("grep -c")
        command._shows_output = self._shows_output and prints and not is_silent
        return command

    def _run(
        self, words: list[str], cwd: str, env: dict[str, str], stdin: Stream
    ) -> tuple[Command, Stream]:
        # Readers write `${name}` for what they cannot know, and single quotes would hide that.
        words = [unknown(w) if type(w) is str and "${" in w and " " not in w else w for w in words]
        command, output = super()._run(words, cwd, env, stdin)
        if self.commands[-1] is command:
            self.follow(command)
        return command, output

    def _turns(self, node: Node, values: list[str], stdin: Stream) -> Stream:
        if len(values) > MAX_TURNS:
            self._files.leave_out(f"a loop has more than {MAX_TURNS} turns")
        return super()._turns(node, values, stdin)

    def _run_code(self, command: Command, launch: Launch, stdin: Stream) -> Stream:
        outer, self._origin = self._origin, command.origin
        output = super()._run_code(command, launch, stdin)
        self._origin = outer
        return output

    def _node(self, node: Node, stdin: Stream) -> Stream:
        outer = self._origin, self._shows_output
        self._origin = self._origins.get(node, self._origin)
        self._shows_output &= not _keeps_output(node)
        output = super()._node(node, stdin)
        self._origin, self._shows_output = outer
        return output

    def substitute(self, script: list[Node], deferred: bool = False) -> Stream:
        outer, self._shows_output = self._shows_output, False
        output = super().substitute(script, deferred)
        self._shows_output = outer
        return output


def _doubt_after(status: int) -> int:
    return CHOICE if status == CHOICE else YES


def _keeps_output(node: Node) -> bool:
    """Whether what it prints goes to a file, or down a pipe to a program that uses it."""
    if node.kind == "pipeline":
        last = node.bodies[-1][0]
        program = last.words[0] if last.words else ""
        prints = isinstance(program, str) and os.path.basename(program) in _PRINTERS
        return not prints or "-q" in last.words or _keeps_output(last)
    return any(
        redirect.operator in (">", ">>", "&>", ">|") and redirect.descriptor in ("", "1")
        for redirect in node.redirects
    )
