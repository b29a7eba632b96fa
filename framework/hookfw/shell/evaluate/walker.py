"""Going through a script as bash would, recording each command instead of running it."""

import gc
import sys

from hookfw.shell.command import Command
from hookfw.shell.evaluate.guesses import guesses_for
from hookfw.shell.evaluate.redirections import Redirections
from hookfw.shell.evaluate.running import CommandRecorder
from hookfw.shell.evaluate.state import ShellState, with_variable
from hookfw.shell.limits import ARGUMENT, COMMAND, MAX_DEPTH, TOO_DEEP, TOO_MUCH, Limits, TooComplex
from hookfw.shell.programs.branches import Branches
from hookfw.shell.syntax.parser import parse
from hookfw.shell.syntax.tree import Node, is_name
from hookfw.shell.values import NOTHING, UNKNOWN, Stream, joined, unknown

_FRAMES = 1000 + 30 * MAX_DEPTH  # Python's own limit would be reached before ours
_DECLARERS = ("export", "declare", "typeset", "local", "readonly")


def commands_of(
    text: str, cwd: str, branch: str | None, limits: Limits | None = None
) -> list[Command]:
    """`limits` are those of the call, if the text is a script that the call hands on."""
    cwd = cwd.replace("\0", "")
    walker = Walker(ShellState(cwd, {}), limits or Limits(text), Branches(cwd, branch))
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES))
    was_collecting = gc.isenabled()
    gc.disable()  # a long command's tree is large and has no garbage, so searching it is waste
    try:
        walker.script(parse(text.replace("\0", ""), walker.limits)[0], UNKNOWN)
        walker.leave()
    except RecursionError:
        raise TooComplex(TOO_DEEP) from None
    except MemoryError:
        walker.commands.clear()
        raise TooComplex(TOO_MUCH) from None
    finally:
        if was_collecting:
            gc.enable()
    return walker.commands


class Walker(CommandRecorder):
    """Follows every branch of a condition. Afterwards the last branch's state holds, and a command
    that uses a variable which differs between branches is recorded once for each value.
    """

    def __init__(self, state: ShellState, limits: Limits, branches: Branches) -> None:
        super().__init__(state, limits, branches)
        self._stdin = UNKNOWN
        self._consumers: list[list[Node]] = []  # each `>(...)` that awaits a command's output

    def script(self, nodes: list[Node], stdin: Stream) -> Stream:
        if len(nodes) == 1:
            return self._node(nodes[0], stdin)
        return self._concatenated([self._node(node, stdin) for node in nodes])

    def substitute(self, script: list[Node], deferred: bool = False) -> Stream:
        if deferred:
            self._consumers.append(script)
            return UNKNOWN
        with self.limits:
            output = self._subshell(script, self._stdin)
        for source in output.sources:
            source._is_captured = True
        return output

    def _subshell(self, nodes: list[Node], stdin: Stream) -> Stream:
        mark = self.state.mark()
        output = self.script(nodes, stdin)
        self.state.undo(mark)
        return output

    def _node(self, node: Node, stdin: Stream) -> Stream:
        self._stdin = stdin
        waiting, self._consumers = self._consumers, []
        output = self._simple(node, stdin) if node.kind == "simple" else self._compound(node, stdin)
        consumers, self._consumers = self._consumers, waiting
        for script in consumers:
            with self.limits:
                self._subshell(script, self.last_redirected if node.redirects else output)
        return output

    def _compound(self, node: Node, stdin: Stream) -> Stream:
        self.limits.charge(COMMAND * len(node.bodies))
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
        return redirections.finish(self._record([":"], self.state.cwd, {}), output)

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
        outputs, others, mark = [], [], self.state.mark()
        for body in node.bodies:
            others += self.state.changes_since(mark)
            self.state.undo(mark)
            outputs.append(self.script(body, stdin))
        if node.name != "else":
            others += self.state.replaced_since(mark)
        self.state.add_other_values(others)
        output = self._concatenated(outputs)
        return Stream(None, output.sources) if output.text else output

    def _loop(self, node: Node, values: list[str], stdin: Stream) -> Stream:
        outputs = []
        anything = unknown("$" + node.name)
        for turn, value in enumerate(values or [anything]):
            last = turn and not self.limits.affords(node.size)
            if is_name(node.name):
                self.state.set(node.name, [anything if last else value])
            if last:
                self.limits.spend(node.size)
            outputs.append(self.script(node.bodies[0], stdin))
            if last:
                break
        return self._concatenated(outputs)

    def _simple(self, node: Node, stdin: Stream) -> Stream:
        if not (guesses := guesses_for(node, self.state)):
            return self._simple_once(node, stdin)
        others = []
        for name, value in guesses:
            if self.limits.affords(node.size):
                before, branches = self.state.mark(), self._branches
                self.state.set(name, [value])
                guessed = self.state.mark()
                self.limits.as_detail(self._simple_once, node, stdin)
                others += self.state.changes_since(guessed)
                self.state.undo(before)
                self._branches = branches
        output = self._simple_once(node, stdin)
        self.state.add_other_values(others)
        return output

    def _simple_once(self, node: Node, stdin: Stream) -> Stream:
        declares = bool(node.words) and node.words[0] in _DECLARERS
        if declares or node.assignments:
            from hookfw.shell.evaluate.assignments import assignment, declare

            self.limits.charge(ARGUMENT * max(len(node.assignments), 1))
        words = declare(self, node.words) if declares else self.arguments(node.words)
        env = self.state.env
        for word in node.assignments:
            name, elements = assignment(self, word)
            if words:
                env = with_variable(env, name, joined(elements, " "))
            else:
                self.state.assign(name, elements)
        if words:
            self.state.set("_", words[-1:])
        if not node.redirects:
            return self._run(words, self.state.cwd, env, stdin)[1] if words else NOTHING
        redirections = Redirections(node.redirects, stdin, self)
        return redirections.finish(
            *self._run(words or [":"], self.state.cwd, env, redirections.stdin)
        )
