"""The deletes, reads, writes and commands in Python code, where their targets are literal."""

from __future__ import annotations

import ast
import warnings

from hookfw.shell.indirect.findings import Findings
from hookfw.shell.indirect.python_expressions import Expressions


def read_python(code: str, findings: Findings) -> None:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code)
    except (SyntaxError, ValueError, MemoryError):
        return
    _Reader(findings).block(tree.body)


class _Reader(Expressions):
    """Goes through statements in order."""

    def block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            if not self.jumped:
                self.statement(statement)

    def perhaps(self, *parts: ast.AST) -> None:
        """Read what may not run. After a jump in it, the rest may not run either."""
        before, certain, self.found.certain = dict(self.names), self.found.certain, False
        for part in parts:
            self.statement(part) if isinstance(part, ast.stmt) else self.value(part)
        self.names = {name: old for name, old in before.items() if self.names.get(name) is old}
        self.found.certain, self.jumped = certain and not self.jumped, False

    def statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Import():
                self.imports |= {name.asname: name.name for name in node.names if name.asname}
            case ast.ImportFrom():
                self.imports |= {n.asname or n.name: f"{node.module}.{n.name}" for n in node.names}
            case ast.FunctionDef():
                self.names[node.name] = node
            case ast.Assign():
                value = self.value(node.value)
                for target in node.targets:
                    self.bind(target, value)
            case ast.AugAssign() | ast.AnnAssign():
                value = node.value and self.value(node.value)
                self.bind(node.target, value if isinstance(node, ast.AnnAssign) else None)
            case ast.Expr():
                self.value(node.value)
            case ast.Return() | ast.Raise() | ast.Break() | ast.Continue():
                self.value(node)
                self.jumped = True
            case _:
                self.compound(node)

    def compound(self, node: ast.stmt) -> None:
        match node:
            case ast.If():
                if isinstance(holds := self.value(node.test), bool):
                    self.block(node.body if holds else node.orelse)
                else:
                    self.perhaps(*node.body)
                    self.perhaps(*node.orelse)
            case ast.For():
                self.loop(node.target, node.iter, *node.body)
            case ast.With():
                for item in node.items:
                    self.value(item.context_expr)
                    self.bind(item.optional_vars or ast.Pass(), None)
                self.block(node.body)
            case ast.Try():
                self.block(node.body + node.orelse + node.finalbody)
            case ast.While():
                self.perhaps(*node.body)

    def bind(self, target: ast.AST, value: object) -> None:
        for node in ast.walk(target):
            if isinstance(node, ast.Name):
                self.names[node.id] = value if node is target else None

    def loop(self, target: ast.expr, source: ast.expr, *body: ast.AST) -> None:
        items, certain = self.value(source), self.found.certain
        for item in items if isinstance(items, list) else ():
            self.bind(target, item)
            for part in body:
                if not self.jumped:
                    self.statement(part) if isinstance(part, ast.stmt) else self.value(part)
        if not isinstance(items, list):
            self.bind(target, None)
            self.perhaps(*body)
        self.found.certain, self.jumped = certain, False

    def enter(
        self, function: ast.FunctionDef, given: list[object], named: dict[str, object]
    ) -> None:
        outer = self.names, self.found.certain
        parameters = [parameter.arg for parameter in function.args.args]
        self.names = {**self.names, **dict.fromkeys([function.name, *parameters]), **named}
        self.names |= zip(parameters, given, strict=False)
        self.block(function.body)
        (self.names, self.found.certain), self.jumped = outer, False
