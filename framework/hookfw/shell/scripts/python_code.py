"""What inline Python code deletes, reads, writes and runs, where its targets are literal."""

from __future__ import annotations

import ast
import os
import warnings

from hookfw.base.limits import TooComplex
from hookfw.base.words import Value, derived, unknown
from hookfw.shell.scripts.files import MAX_VALUE
from hookfw.world.disk import moved

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from hookfw.shell.scripts.inline import Findings


def joined_path(*parts: str) -> str:
    return derived(os.path.join(*parts or ["."]), *parts)


def matching(*parts: str) -> list[str]:
    """Return one pattern that stands for all the files which a glob or a listing gives."""
    pattern = Value(os.path.join(*parts))
    pattern.glob = True
    return [pattern]


def _same(text: str) -> str:
    return text


def _variable(name: str, _default: str = "") -> str | None:
    return os.path.expanduser("~") if name == "HOME" else None


# By full name, or by `.name` for a method, whose first argument is then its object.
FUNCTIONS: dict[str, Callable[..., object]] = {
    **dict.fromkeys(("pathlib.Path", "os.path.join", ".joinpath"), joined_path),
    **dict.fromkeys(("str", "os.fspath", "os.path.abspath", "os.path.realpath"), _same),
    **dict.fromkeys(("os.path.normpath", ".resolve", ".absolute", ".as_posix"), _same),
    **dict.fromkeys(("os.path.expanduser", ".expanduser"), os.path.expanduser),
    **dict.fromkeys(("os.getenv", "os.environ.get"), _variable),
    **dict.fromkeys(("glob.glob", "glob.iglob", ".glob"), matching),
    **dict.fromkeys(("os.getcwd", "pathlib.Path.cwd"), lambda: "."),
    **dict.fromkeys(("shlex.split", ".split"), lambda t: None if {*t} & {*"'\""} else t.split()),
    "os.path.expandvars": lambda text: (
        None if "$" in (text := text.replace("$HOME", os.path.expanduser("~"))) else text
    ),
    "os.path.dirname": lambda path: os.path.join(path, ".."),
    "os.listdir": lambda folder=".": matching("*"),
    "pathlib.Path.home": lambda: os.path.expanduser("~"),
    "tempfile.gettempdir": lambda: "/tmp",
    ".iterdir": lambda folder: matching(folder, "*"),
}
FILE_TESTS: dict[str, Callable[[str], bool]] = {
    **dict.fromkeys(("os.path.exists", ".exists"), os.path.exists),
    **dict.fromkeys(("os.path.isdir", ".is_dir"), os.path.isdir),
    **dict.fromkeys(("os.path.isfile", ".is_file"), os.path.isfile),
}
# What each does to its first argument, in the shell's words.
FILE_ACTIONS = {
    "shutil.rmtree": "rm -r",
    **dict.fromkeys(("os.remove", "os.unlink", ".unlink"), "rm"),
    **dict.fromkeys((".read_text", ".read_bytes", "dotenv.dotenv_values"), "cat"),
    **dict.fromkeys((".write_text", ".write_bytes"), "tee"),
}
OPENERS = ("open", "io.open", "codecs.open", ".open")
RUNNERS = frozenset(
    f"subprocess.{name}"
    for name in ("run", "call", "check_call", "check_output", "Popen", "getoutput")
) | {"os.system", "os.popen"}


def opening_action(mode: str) -> str:
    return "tee" if "w" in mode else "tee -a" if "a" in mode or "x" in mode else "cat"


MAX_STEPS = 20_000
_EXITS = ("sys.exit", "exit", "quit")
_MARKS = (ast.expr_context, ast.operator, ast.unaryop, ast.cmpop)  # nodes that are no operands


def read_python(code: str, findings: Findings) -> None:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code)
    except (SyntaxError, ValueError, MemoryError):
        return
    _Reader(findings).block(tree.body)


class _Reader:
    """Goes through statements in order, and evaluates them. `names` has the known values."""

    def __init__(self, findings: Findings) -> None:
        self.found = findings
        self.names: dict[str, object] = {"__name__": "__main__"}
        self.imports = {"Path": "pathlib.Path"}
        self.jumped = False  # by return, raise, break, continue or exit
        self.steps = 0

    def value(self, node: ast.AST) -> object:
        """Return text, a list, a bool, or None if it is not known. Calls in it are recorded."""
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
                self.value(node.generators[0])
                return None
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
                return joined_path(*texts)
            case ast.Attribute(attr="parent"):
                return derived(os.path.normpath(texts[0] + "/.."), *texts)
            case ast.Compare(ops=[ast.Eq()]) if not any(isinstance(t, Value) for t in texts):
                return texts[0] == texts[1]
        return None

    def dotted(self, node: ast.AST) -> str:
        """Return a name such as `os.path.join`, with imports resolved."""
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
        elif name in FILE_ACTIONS:
            self.found.on_path(FILE_ACTIONS[name], first)
        elif name in OPENERS:
            mode = arguments[1] if arguments[1:] else named.get("mode", "r")
            if isinstance(mode, str):
                self.found.on_path(opening_action(mode), first)
        elif name in RUNNERS:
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
        if name in FILE_TESTS and isinstance(first, str):
            paths = self.found.files(first)
            if paths and self.found.world.may_assume():
                return any(map(FILE_TESTS[name], paths))
        if name in FUNCTIONS and all(isinstance(word, str) for word in arguments):
            try:
                return FUNCTIONS[name](*arguments)
            except (TypeError, ValueError):
                pass  # the wrong number of arguments
        return None

    def folder(self, path: object) -> str:
        return moved(self.found.cwd, path) if isinstance(path, str) else unknown(self.found.cwd)

    def block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            if not self.jumped:
                self.statement(statement)

    def read(self, node: ast.AST) -> None:
        if isinstance(node, ast.stmt):
            self.statement(node)
        else:
            self.value(node)

    def perhaps(self, *parts: ast.AST) -> None:
        """Read what may not run. After a jump in it, the rest may not run either."""
        before, certain, self.found.certain = dict(self.names), self.found.certain, False
        for part in parts:
            self.read(part)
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
                    self.read(part)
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
        self.names, self.found.certain = outer
        self.jumped = False
