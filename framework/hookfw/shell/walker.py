"""Going through a script as bash would, noting each command instead of running it."""

from __future__ import annotations

import sys

from hookfw.shell.branches import Branches
from hookfw.shell.builtins import BUILTINS
from hookfw.shell.command import Command
from hookfw.shell.expansion import Expander
from hookfw.shell.guesses import guesses_for
from hookfw.shell.limits import MAX_DEPTH, TOO_DEEP, Limits, TooComplex
from hookfw.shell.outputs import output_of
from hookfw.shell.parser import parse
from hookfw.shell.paths import Disk, moved
from hookfw.shell.redirections import Redirections
from hookfw.shell.scope import Scope, with_variable
from hookfw.shell.syntax import assigned_name, is_name
from hookfw.shell.values import (
    NOTHING,
    UNKNOWN,
    Stream,
    Value,
    derived,
    distinct,
    is_unknown,
    joined,
    unknown,
)
from hookfw.shell.wrappers import launches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.shell.syntax import Node, Word
    from hookfw.shell.wrappers import Launch

_FRAMES = 1000 + 30 * MAX_DEPTH  # Python's own limit would be reached before ours
_DECLARERS = ("export", "declare", "typeset", "local", "readonly")
_SAVERS = ("curl", "wget", "tee")
_BRANCH_CHANGERS = frozenset(
    ("checkout", "switch", "branch", "rebase", "stash", "worktree", "clone", "init")
)


def commands_of(text: str, cwd: str, branch: str | None) -> list[Command]:
    cwd = cwd.replace("\0", "")
    walker = Walker(Scope(cwd, {}), Limits(text), Branches(cwd, branch))
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES))
    try:
        walker.script(parse(text.replace("\0", ""), walker.limits)[0], UNKNOWN)
        walker.leave()
    except RecursionError:
        raise TooComplex(TOO_DEEP) from None
    return walker.commands


class Walker(Expander):
    """Every branch of a condition is taken. Afterwards the last one's state holds, and a command
    that uses a variable which differs between them is noted once for each value.
    """

    def __init__(self, scope: Scope, limits: Limits, branches: Branches) -> None:
        super().__init__(scope, limits)
        self.commands: list[Command] = []
        self.disk = Disk()
        self.saved: dict[str, Stream] = {}  # the files that this call has written
        self.diverted = NOTHING  # the output of the latest command that has a redirection
        self._branches = branches
        self._functions: dict[str, Node] = {}
        self._calling: set[str] = set()
        self._parent: Command | None = None
        self._stdin = UNKNOWN
        self._consumers: list[list[Node]] = []  # each `>(...)` that awaits a command's output
        self._traps: list[tuple[Command, Launch]] = []

    def script(self, nodes: list[Node], stdin: Stream) -> Stream:
        if len(nodes) == 1:
            return self._node(nodes[0], stdin)
        return self._concatenated([self._node(node, stdin) for node in nodes])

    def substitute(self, script: list[Node], deferred: bool = False) -> Stream:
        if deferred:
            self._consumers.append(script)
            return UNKNOWN
        with self.limits:
            return self._subshell(script, self._stdin)

    def saved_in(self, paths: list[str]) -> Stream | None:
        return next((self.saved[path] for path in paths if path in self.saved), None)

    def leave(self) -> None:
        """Run this shell's traps, which see its variables as they are at the end."""
        for command, launch in self._traps[:]:
            self._run_code(command, launch, UNKNOWN)

    def _concatenated(self, streams: list[Stream]) -> Stream:
        streams = [stream for stream in streams if stream.text != ""]
        if len(streams) < 2:
            return streams[0] if streams else NOTHING
        texts = [stream.text for stream in streams if stream.text is not None]
        known = len(texts) == len(streams) and self.limits.affords(sum(map(len, texts)))
        return Stream(joined(texts) if known else None, distinct(s.sources for s in streams))

    def _subshell(self, nodes: list[Node], stdin: Stream) -> Stream:
        mark = self.scope.mark()
        output = self.script(nodes, stdin)
        self.scope.undo(mark)
        return output

    def _node(self, node: Node, stdin: Stream) -> Stream:
        self._stdin = stdin
        waiting, self._consumers = self._consumers, []
        output = self._simple(node, stdin) if node.kind == "simple" else self._compound(node, stdin)
        consumers, self._consumers = self._consumers, waiting
        for script in consumers:
            with self.limits:
                self._subshell(script, self.diverted if node.redirects else output)
        return output

    def _compound(self, node: Node, stdin: Stream) -> Stream:
        if node.kind == "pipeline":
            for stage in node.bodies:
                stdin = self._subshell(stage, stdin)
            return stdin
        if node.kind == "function":
            self._functions[node.name] = node.bodies[0][0]
            return NOTHING
        if not node.redirects:
            return self._bodies(node, stdin)
        redirections = Redirections(node.redirects, stdin, self)
        output = self._bodies(node, redirections.stdin)
        return redirections.finish(self._note([":"], self.scope.cwd, {}), output)

    def _bodies(self, node: Node, stdin: Stream) -> Stream:
        words = self.arguments(node.words)
        if node.kind == "for":
            return self._loop(node, words, stdin)
        if node.kind == "subshell":
            return self._subshell(node.bodies[0], stdin)
        if node.kind == "choice":
            return self._choice(node, stdin)
        return self._concatenated([self.script(body, stdin) for body in node.bodies])

    def _choice(self, node: Node, stdin: Stream) -> Stream:
        outputs, others, mark = [], [], self.scope.mark()
        for body in node.bodies:
            others += self.scope.changes_since(mark)
            self.scope.undo(mark)
            outputs.append(self.script(body, stdin))
        if node.name != "else":
            others += self.scope.replaced_since(mark)
        self.scope.add_other_values(others)
        output = self._concatenated(outputs)
        return Stream(None, output.sources) if output.text else output

    def _loop(self, node: Node, values: list[str], stdin: Stream) -> Stream:
        outputs = []
        anything = unknown("$" + node.name)
        for turn, value in enumerate(values or [anything]):
            last = turn and not self.limits.affords(node.size)
            if is_name(node.name):
                self.scope.set(node.name, [anything if last else value])
            if last:
                self.limits.spend(node.size)
            outputs.append(self.script(node.bodies[0], stdin))
            if last:
                break
        return self._concatenated(outputs)

    def _simple(self, node: Node, stdin: Stream) -> Stream:
        others = []
        for name, value in guesses_for(node, self.scope):
            if self.limits.affords(node.size):
                before, branches = self.scope.mark(), self._branches
                self.scope.set(name, [value])
                guessed = self.scope.mark()
                self._simple_once(node, stdin)
                others += self.scope.changes_since(guessed)
                self.scope.undo(before)
                self._branches = branches
        output = self._simple_once(node, stdin)
        self.scope.add_other_values(others)
        return output

    def _simple_once(self, node: Node, stdin: Stream) -> Stream:
        declares = bool(node.words) and node.words[0] in _DECLARERS
        words = self._declare(node.words) if declares else self.arguments(node.words)
        env = self.scope.env
        for word in node.assignments:
            name, elements = self._assignment(word)
            if words:
                env = with_variable(env, name, joined(elements, " "))
            else:
                self.scope.assign(name, elements)
        if words:
            self.scope.set("_", words[-1:])
        if not node.redirects:
            return self._run(words, self.scope.cwd, env, stdin)[1] if words else NOTHING
        redirections = Redirections(node.redirects, stdin, self)
        return redirections.finish(
            *self._run(words or [":"], self.scope.cwd, env, redirections.stdin)
        )

    def _assignment(self, word: Word) -> tuple[str, list[str]]:
        target = assigned_name(word)
        name = target.removesuffix("+").partition("[")[0]
        is_array = not isinstance(word, str) and word[-1].kind == "array"
        if not isinstance(word, str) and is_array:
            elements = self.arguments(word[-1].words)
        else:
            text = self.text(word)
            elements = [derived(text.partition("=")[2], text)]
        if target == name:
            return name, elements
        before = self.scope.get(name)
        if before is None or "[" in target or not self.fits(before):
            return name, [unknown("$" + name)]
        return name, before + elements if is_array else [joined(before[:1] + elements)]

    def _declare(self, words: list[Word]) -> list[str]:
        arguments: list[str] = []
        for word in words:
            exports = arguments[:1] == ["export"] or arguments[1:2] == ["-x"]
            if assigned_name(word):
                name, elements = self._assignment(word)
                self.scope.assign(name, elements, exports)
                arguments.append(joined([name + "=", joined(elements, " ")]))
                continue
            for argument in self.arguments([word]):
                arguments.append(argument)
                name, equals, value = argument.partition("=")
                known = [derived(value, argument)] if equals else self.scope.get(name)
                if known and is_name(name):
                    self.scope.assign(name, known[:1], exports)
        return arguments

    def _note(self, words: list[str], cwd: str, env: dict[str, str]) -> Command:
        command = Command(words, cwd, env, self.disk, self._branches)
        command.parent = self._parent
        self.commands.append(command)
        return command

    def _run(
        self, words: list[str], cwd: str, env: dict[str, str], stdin: Stream
    ) -> tuple[Command, Stream]:
        command = self._note(words, cwd, env)
        command._stdin = stdin
        if isinstance(words[0], Value) and words[0].startswith(("$", "`")):
            command.code_from = words[0].sources
        if words[0] in self._functions:
            return command, self._call(command, stdin)
        self._change_state(command)
        started = launches(command, self.limits)
        outputs = [self._launch(command, launch, stdin) for launch in started]
        output = output_of(command, self.limits)
        if command.program in _SAVERS:
            self.saved.update({write.path: output for write in command.writes})
        if not started or started[0].kind == "other":
            return command, output
        inner = self._concatenated(outputs)
        return command, Stream(inner.text, distinct([output.sources, inner.sources]), inner.names)

    def _change_state(self, command: Command) -> None:
        if command.program in BUILTINS:
            BUILTINS[command.program](command, self.scope)
        elif command.program == "git":
            for folder in command.values("git -C"):
                command._cwd = moved(command._cwd, folder)
            command.cwd = str(command._cwd)
            if not _BRANCH_CHANGERS.isdisjoint(command.operands[:1]):
                from hookfw.shell.git import branches_after

                self._branches = branches_after(command)
        elif command.matches("gh pr checkout"):
            self._branches = self._branches.switched(command._cwd, None)

    def _call(self, command: Command, stdin: Stream) -> Stream:
        name = command.argv[0]
        if name in self._calling:
            return UNKNOWN
        body = self._functions[name]
        self.limits.spend(body.size)
        outer = self._parent, self.scope.get("@")
        self._parent = command
        self.scope.set("@", command._words[1:])
        self._calling.add(name)
        with self.limits:
            output = self._node(body, stdin)
        self._calling.remove(name)
        self._parent = outer[0]
        self.scope.set("@", outer[1])
        return output

    def _launch(self, command: Command, launch: Launch, stdin: Stream) -> Stream:
        stdin = stdin if launch.takes_stdin else UNKNOWN
        if launch.kind == "exit":
            self._traps.append((command, launch))
            return NOTHING
        if launch.kind != "command":
            return self._run_code(command, launch, stdin)
        if not launch.words:
            return UNKNOWN
        self.limits.spend(len(launch.words))
        env = command.env
        for name, value in launch.env:
            env = with_variable(env, name, value)
        cwd = moved(command._cwd, launch.folder) if launch.folder else command._cwd
        outer, self._parent = self._parent, command
        with self.limits:
            output = self._run(launch.words, cwd, env, stdin)[1]
        self._parent = outer
        return output

    def _code(self, command: Command, launch: Launch) -> Stream:
        if isinstance(launch.file, Value) and launch.file.stream:
            return launch.file.stream
        if launch.file and self.saved:
            return self.saved_in(self.disk.files(command._cwd, launch.file)) or UNKNOWN
        return launch.code

    def _run_code(self, command: Command, launch: Launch, stdin: Stream) -> Stream:
        code = self._code(command, launch)
        text = code.text
        if text is None or (is_unknown(text) and text.lstrip().startswith(("$", "`"))):
            command.code_from = distinct([command.code_from, code.sources])
        if text is None or launch.kind == "other":
            return UNKNOWN
        self.limits.spend(len(text))
        outer = self._parent, self.scope, self.rereading, self._traps
        self._parent, self.rereading = command, is_unknown(text)
        if launch.kind == "shell":
            self.scope, self._traps = Scope(command._cwd, command.env), []
            self.scope.set("$0", launch.words[:1] or None)
            self.scope.set("@", launch.words[1:])
        with self.limits:
            output = self.script(parse(text, self.limits)[0], stdin)
            if launch.kind == "shell":
                self.leave()
        self._parent, self.scope, self.rereading, self._traps = outer
        return output
