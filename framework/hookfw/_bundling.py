"""Making the bundle that `_quickstart.py` reads: dispatch's bytecode, in a few files."""

import __future__

import ast
import marshal
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType

# Each part has these modules and what they import, less what an earlier part has. A call pays for
# all of a part, so what many calls do without goes in one of its own. Others get the real import.
_PARTS = {
    "": "__main__ runtime.dispatch runtime.plans languages.builtin hosts.claude",
    ".always-on": "runtime.always_on",
    ".plugin": "runtime.plugin_entry",
    ".managed": "runtime.managed_entry",
    ".replies": "hosts.replies runtime.parts",
    ".passes": "runtime.passes",
    ".notices": "runtime.notices",
    ".processes": "runtime.processes",
    ".redaction": "policies.secrets.guards",
    ".world": "world.state",
    ".effects": "shell.call",
    ".shell": "shell.evaluate.walker shell.effects",
    ".git": "programs.handlers.git",
    ".shells": "programs.handlers.shells",
    ".copiers": "programs.handlers.files",
    ".find": "programs.handlers.find",
    ".http": "programs.handlers.http",
    ".verbs": "programs.verbs",
    ".stores": "programs.stores",
    ".subcommands": "programs.handlers.subcommands",
    ".requests": "programs.handlers.requests",
    ".mcp": "shell.mcp",
    ".common": "policies.guards.common",
    ".readers": "policies.guards.readers",
    ".git-guards": "policies.guards.git",
    ".file-guards": "policies.guards.credentials policies.guards.env_files",
    ".key-writes": "policies.guards.secret_files",
    ".guards": "",  # their manifests name them
    ".protection": "policies.protection.places",
    ".scripts": "shell.scripts.follower shell.scripts.packages",
    ".shell-files": "shell.scripts.shell",
    ".make": "shell.scripts.make",
    ".rules": "languages.rule",
    ".secrets": "policies.secrets.detector",
    ".providers": "policies.secrets.providers",
    ".known-values": "policies.secrets.by_value",
    ".variables": "policies.secrets.variables",
    ".masking": "policies.secrets.by_context",
    ".call-masking": "policies.secrets.masking policies.secrets.by_option",
    ".env-work": "policies.guards.env_work",
    ".uploads": "shell.uploads",
    ".files": "base.files",
    ".log": "decisions.log",
    ".denials": "decisions.denials decisions.away",
    ".children": "base.children",
    ".python": "languages.worker languages.python",
    ".generated": "world.generated",
    ".copies": "policies.workflow.copies",
    ".footprint": "policies.workflow.footprint",
    ".recording": "timeline.recording",
    ".survey": "timeline.survey timeline.commits",
    ".reports": "timeline.reports",
    ".losses": "timeline.losses",
    ".duplicates": "runtime.duplicates",
}


def write_bundle(path_of: Callable[[str], str], stamps_of: Callable[[list[str]], object]) -> None:
    """Import each part's modules and save their code, with stamps that tell when it is stale."""
    part_of: dict[str, str] = {}
    for part, roots in _PARTS.items():
        for root in roots.split() or _guard_modules():
            __import__(f"hookfw.{root}")
        ours = (name for name in sys.modules if name.startswith("hookfw") and name != __name__)
        part_of = dict.fromkeys(ours, part) | part_of

    from hookfw.base.files import write_bytes  # only now, or it would be in the first part

    later = {name: part for name, part in part_of.items() if part}
    for part in reversed(_PARTS):  # the first lists the others, so it is written last
        files = {name: str(sys.modules[name].__file__) for name in part_of if part_of[name] == part}
        stamps = stamps_of(list(files.values()))  # first, so that no edit is missed
        code = {name: _lean_code(path) for name, path in files.items()}
        content = (stamps, code, {} if part else later)
        write_bytes(path_of(part), marshal.dumps(content), 0o644)  # type: ignore[arg-type]


def _guard_modules() -> Iterator[str]:
    """The modules of the built-ins that have no side effects. Dispatch has no YAML parser."""
    policies = os.path.join(os.path.dirname(__file__), "policies")
    for group in os.listdir(policies):
        if os.path.isfile(path := os.path.join(policies, group, ".hookfw-hooks.yaml")):
            with open(path, encoding="utf-8") as manifest:
                for hook in manifest.read().split("\n- id:"):
                    module = hook.partition("\n  entry: ")[2].partition(".py:")[0]
                    if module and "\n  side_effects: true" not in hook:
                        yield f"policies.{group}.{module.replace('/', '.')}"


def _lean_code(path: str) -> CodeType:
    """Compile a module without its docstrings and types, which are a seventh of what is loaded."""
    tree = ast.parse(Path(path).read_bytes(), path)
    tree.body = [kept for statement in tree.body for kept in _without_types(statement)]
    code: CodeType = compile(tree, path, "exec", __future__.annotations.compiler_flag, optimize=2)
    return code


def _without_types(statement: ast.stmt) -> list[ast.stmt]:
    """Return what takes a statement's place, once all that is for type checkers has gone."""
    match statement:
        case ast.ImportFrom(module="__future__"):
            return []
        case ast.If(test=ast.Name(id="TYPE_CHECKING")):
            return statement.orelse
        case ast.ClassDef():
            statement.body = [kept for one in statement.body for kept in _without_types(one)]
        case ast.FunctionDef():
            statement.returns = None
            for argument in (*statement.args.args, *statement.args.kwonlyargs):
                argument.annotation = None
    return [statement]
