"""Working out Python expressions, and recording the calls in them."""

from __future__ import annotations

import ast
import os

from hookfw.base.live_state import may_assume
from hookfw.shell.indirect import python_values as known
from hookfw.shell.indirect.findings import MAX_VALUE, Findings
from hookfw.shell.limits import TooComplex
from hookfw.shell.paths import moved
from hookfw.shell.values import Value, derived, unknown

MAX_STEPS = 20_000
_EXITS = ("sys.exit", "exit", "quit")
_MARKS = (ast.expr_context, ast.operator, ast.unaryop, ast.cmpop)  # nodes that are no operands


class Expressions:
    """`names` holds the values and functions that are known. A subclass reads the statements."""

    def __init__(self, findings: Findings) -> None:
        self.found = findings
        self.names: dict[str, object] = {"__name__": "__main__"}
        self.imports = {"Path": "pathlib.Path"}
        self.jumped = False  # by return, raise, break, continue or exit
        self.steps = 0

    def perhaps(self, *parts: ast.AST) -> None:
        raise NotImplementedError

    def loop(self, target: ast.expr, source: ast.expr, *body: ast.AST) -> None:
        raise NotImplementedError

    def enter(
        self, function: ast.FunctionDef, given: list[object], named: dict[str, object]
    ) -> None:
        raise NotImplementedError

    def value(self, node: ast.AST) -> object:
        """Text, a list, a bool, or None if it is not known. Calls inside it are recorded."""
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise TooComplex("the code takes too many steps")
        match node:
            case ast.Constant(value=constant):
                if isinstance(constant, str):
                    return self.found.literal(constant)
                return constant if isinstance(constant, bool) else None
            case ast.Name():
                return self.names.get(node.id)
            case ast.Call():
                return self.call(node)
            case ast.ListComp(generators=[source]) | ast.GeneratorExp(generators=[source]) if (
                not source.ifs
            ):
                self.loop(source.target, source.iter, node.elt)
                return None
            case (
                ast.IfExp(test=first)
                | ast.BoolOp(values=[first, *_])
                | ast.comprehension(iter=first)
            ):
                self.value(first)
                self.perhaps(*(part for part in ast.iter_child_nodes(node) if part is not first))
                return None
            case ast.ListComp() | ast.GeneratorExp() | ast.SetComp() | ast.DictComp():
                return self.value(node.generators[0]) and None
            case ast.Lambda():
                return None
        parts = [
            self.value(part) for part in ast.iter_child_nodes(node) if not isinstance(part, _MARKS)
        ]
        return self.combined(node, parts)

    def combined(self, node: ast.AST, parts: list[object]) -> object:
        if isinstance(node, (ast.List, ast.Tuple)):
            return parts
        if isinstance(node, ast.UnaryOp) and isinstance(parts[0], bool):
            return not parts[0]
        if isinstance(node, ast.Subscript):
            source = self.dotted(node.value)
            if source == "sys.argv" and isinstance(node.slice, ast.Constant):
                given = [word for word in self.found.arguments if word != "-"]
                return dict[object, str](enumerate(given, 1)).get(node.slice.value)
            return os.path.expanduser("~") if (source, parts[1]) == ("os.environ", "HOME") else None
        texts = [part for part in parts if isinstance(part, str)]
        if len(texts) < len(parts) or sum(map(len, texts)) > MAX_VALUE:
            return None
        match node:
            case ast.JoinedStr() | ast.FormattedValue() | ast.BinOp(op=ast.Add()):
                return derived("".join(texts), *texts)
            case ast.BinOp(op=ast.Div()):
                return known.joined_path(*texts)
            case ast.Attribute(attr="parent"):
                return derived(os.path.normpath(texts[0] + "/.."), *texts)
            case ast.Compare(ops=[ast.Eq()]) if not any(isinstance(t, Value) for t in texts):
                return texts[0] == texts[1]
        return None

    def dotted(self, node: ast.AST) -> str:
        """A name such as `os.path.join`, with imports resolved."""
        match node:
            case ast.Name():
                return self.imports.get(node.id, node.id)
            case ast.Attribute():
                return f"{self.dotted(node.value)}.{node.attr}"
            case ast.Call(func=ast.Name(id="__import__"), args=[ast.Constant(value=str(module))]):
                return module
        return "?"

    def call(self, node: ast.Call) -> object:
        name = self.dotted(node.func)
        owner = self.value(node.func.value) if isinstance(node.func, ast.Attribute) else None
        arguments = [self.value(argument) for argument in node.args]
        named = {keyword.arg or "": self.value(keyword.value) for keyword in node.keywords}
        if isinstance(owner, str):
            name, arguments = "." + name.rpartition(".")[2], [owner, *arguments]
        first = arguments[0] if arguments else named.get("path", named.get("args"))
        self.found.line = node.lineno
        if isinstance(function := self.names.get(name), ast.FunctionDef):
            self.enter(function, arguments, named)
        elif name in known.FILE_ACTIONS:
            self.found.on_path(known.FILE_ACTIONS[name], first)
        elif name in known.OPENERS:
            mode = arguments[1] if arguments[1:] else named.get("mode", "r")
            if isinstance(mode, str):
                self.found.on_path(known.opening_action(mode), first)
        elif name in known.RUNNERS:
            self.found.run(first, self.folder(named.get("cwd", ".")))
        elif name == "os.chdir":
            self.found.cwd = self.folder(first if self.found.certain else None)
        elif name in _EXITS:
            self.jumped = True
        else:
            return self.result(name, arguments)
        return None

    def result(self, name: str, arguments: list[object]) -> object:
        first = arguments[0] if arguments else None
        if name in ("list", "sorted"):
            return first if isinstance(first, list) else None
        if name in known.FILE_TESTS and isinstance(first, str):
            paths = self.found.files(first)
            return any(map(known.FILE_TESTS[name], paths)) if paths and may_assume() else None
        if name in known.FUNCTIONS and all(isinstance(word, str) for word in arguments):
            try:
                return known.FUNCTIONS[name](*arguments)
            except (TypeError, ValueError):
                pass  # the wrong number of arguments
        return None

    def folder(self, path: object) -> str:
        return moved(self.found.cwd, path) if isinstance(path, str) else unknown(self.found.cwd)
