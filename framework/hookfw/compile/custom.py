"""Compile the `@hook` functions of `custom_hooks` files. Only loading a file can find them."""

import gc
import json
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from hookfw.api import decorator
from hookfw.base.children import Child
from hookfw.base.errors import HookfwError, Place
from hookfw.base.json_types import JsonObject
from hookfw.compile.accepted.policy import hold_code
from hookfw.compile.compiled import Compiled
from hookfw.compile.extending import custom_use
from hookfw.compile.origins import NotInstalled, Permissions, Unreachable
from hookfw.compile.packages import add_environment
from hookfw.compile.resolve import extended_pins, make_hook
from hookfw.compile.scopes import Scope
from hookfw.compile.weakenings import left_out, waived, waiver_for
from hookfw.config import keys, yaml_tree
from hookfw.config.definition import read_definition
from hookfw.config.manifest import builtin_manifest
from hookfw.config.model import Definition
from hookfw.config.yaml_tree import quoted
from hookfw.languages.python import PACKAGE, load_file
from hookfw.languages.worker import keep_streams_from_hook, without_own_frames
from hookfw.model.hook import Hook, HookFailure
from hookfw.model.project import Project
from hookfw.model.scopes import GLOBAL_SCOPES
from hookfw.policies.secrets.detector import mask

LOAD_SECONDS = 8
_NOT_YAML = r"[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]"  # unless it is escaped
_COPIED = ("id", "description", "aliases", "deprecated", "observer", "side_effects")


def add_custom_hooks(compiled: Compiled, project: Project, allowed: Permissions) -> None:
    """Add the custom hooks of the scopes in force, and name those that are left out."""
    having = [scope for scope in compiled.with_extended if scope.config.custom_hooks]
    for scope in having:  # finding its hooks runs the file
        if scope.review and scope.review.is_outdated():
            hold_code(project, scope.review)
    in_force = _scopes_in_force(having)
    by_file = {_custom_path(scope): scope for scope in reversed(in_force)}
    for scope in having:
        if by_file.get(_custom_path(scope)) is scope:
            for hook in _custom_hooks(compiled, scope, project, allowed):
                _add(compiled, hook, scope)
        elif _custom_path(scope) not in by_file:
            aside = Compiled([], [], packages_used=compiled.packages_used)  # they stay in its lock
            for hook in _custom_hooks(aside, scope, project, allowed):
                compiled.weakenings.append(left_out(hook.name, scope, in_force))


def _add(compiled: Compiled, hook: Hook, scope: Scope) -> None:
    """Add a hook, as the configs that extend its own have changed or waived it."""
    use, deciders = custom_use(hook, scope)
    given = use.settings.given
    if use.params:
        given["params"] = {**hook.params, **use.params}
    if required := scope.top.requires(use.required):
        given["required"] = required
    hook = hook.changed(**given)
    if use.enabled:
        compiled.add([waived(hook, waiver_for(hook, deciders, compiled.origin_url))])
    else:
        compiled.disabled.append(hook)


def _scopes_in_force(having: Sequence[Scope]) -> list[Scope]:
    """Return the scopes whose custom hooks run: the required, and the first with its parents."""
    first = next((scope.name for scope in having if not scope.only_required), None)
    required = [scope for scope in having if scope.top.requires(scope.config.required)]
    return required + [s for s in having if s.name == first and not s.only_required]


def _custom_hooks(
    compiled: Compiled, scope: Scope, project: Project, allowed: Permissions
) -> list[Hook]:
    """Return the hooks of a scope's file, or one stand-in while it does not load."""
    path = _custom_path(scope)
    compiled.watch([path])
    neighbours: list[str] = []
    try:
        if not allowed.run_code and scope.name not in GLOBAL_SCOPES:
            raise NotInstalled("Custom hooks are loaded only after `hookfw install`.")
        defined = discover(scope, scope.home or project.root, neighbours)
        hooks = [custom_hook(compiled, scope, definition, allowed) for definition in defined]
    except HookfwError as problem:
        compiled.gaps.append(problem)
        hooks = [_hook(scope, id=os.path.basename(path), problem=str(problem))]
    for hook in hooks:
        hook.files = sorted({path, *neighbours})
    compiled.watch([*neighbours, *(hook.environment for hook in hooks if hook.environment)])
    return hooks


def _custom_path(scope: Scope) -> str:
    named = os.path.expanduser(scope.config.custom_hooks or "")
    return os.path.normpath(os.path.join(scope.folder, named))


def custom_hook(
    compiled: Compiled, scope: Scope, definition: Definition, allowed: Permissions
) -> Hook:
    given = definition.settings.given | {key: getattr(definition, key) for key in _COPIED}
    params = {name: parameter.default for name, parameter in definition.parameters.items()}
    hook = _hook(scope, language="custom", params=params, **given)
    try:
        add_environment(compiled, hook, definition, scope, allowed)
    except HookfwError as error:
        raise Unreachable(f"{hook.name}: {error.message}", definition.place, error.hint) from None
    return hook


def discover(scope: Scope, project_root: str, read: list[str]) -> list[Definition]:
    """Load the file, and return its hooks. What it imported from beside it is added to `read`."""
    path = _custom_path(scope)
    if not os.path.isfile(path):
        hint = "Restore it, or run `hookfw install --remove-custom-hooks`."
        raise HookfwError("The custom hooks file is missing.", Place(path), hint)
    child = Child(lambda: _load_and_print(path, scope.folder, project_root)).finish(LOAD_SECONDS)
    ending = child.failure or f"it {child.ending}"
    report: JsonObject = json.loads(child.stdout) if child.stdout else {"error": ending}
    read += report.get("files", [])
    if "error" in report:
        place = Place(*report.get("place", [path]))
        raise Unreachable(f"The custom hooks file does not load: {report['error']}.", place)
    return _definitions(report["hooks"], report["lines"], path)


def _hook(scope: Scope, **values: Any) -> Hook:
    return make_hook(
        source="custom",
        scope=scope.name,
        home=scope.home,
        via=extended_pins(scope),
        commit=scope.extension and scope.extension.commit,
        entry=_custom_path(scope),
        root=scope.folder,
        **{"on_error": scope.on_error, **values},
    )


def _load_and_print(path: str, root: str, project_root: str) -> None:
    """In a child process: load the file, and print its hooks or its error as JSON."""
    gc.freeze()  # the parent's garbage must not close its files, whose numbers are used again
    with os.fdopen(os.dup(1), "w") as channel:
        keep_streams_from_hook()
        before = dict(sys.modules)
        folder = os.path.dirname(path) + os.sep
        try:
            load_file(path, root, project_root)
            report: JsonObject = {
                "hooks": [settings for settings, _ in decorator.declared],
                "lines": [_line(function, path) for _, function in decorator.declared],
            }
        except BaseException as error:
            report = _failure(error, path)
        new = [one for name, one in sys.modules.copy().items() if before.get(name) is not one]
        files = [*report.get("files", []), *(getattr(module, "__file__", "") for module in new)]
        report["files"] = [file for file in files if _is_beside(file or "", folder)]
        json.dump(report, channel, default=str)


def _failure(error: BaseException, path: str) -> JsonObject:
    """Return why a file does not load, where, and the files in which that may be put right."""
    failure, folder = HookFailure.of(without_own_frames(error)), os.path.dirname(path) + os.sep
    frames = re.findall(r'File "(.+?)", line (\d+)', failure.detail)
    own = [(file, int(line)) for file, line in frames if _is_beside(file, folder)]
    files = [file for file, _ in own]
    if isinstance(error, ImportError):
        name = (error.name or "").removeprefix(f"{PACKAGE}.").replace(".", os.sep)
        files.append(f"{folder}{name}.py")
    cause = re.sub(r" \(\S+, line \d+\)$", "", mask(failure.summary))  # the place says that
    return {"error": cause, "place": own[-1] if own else [path], "files": files}


def _line(function: object, path: str) -> int:
    code = getattr(function, "__code__", None)
    return code.co_firstlineno if code and code.co_filename == path else 0


def _is_beside(file: str, folder: str) -> bool:
    return file.startswith(folder) and "site-packages" not in file


def _definitions(declared: list[JsonObject], lines: list[int], path: str) -> list[Definition]:
    if not declared:
        hint = 'Mark a function with @hook("name").'
        raise HookfwError("The custom hooks file has no hooks.", Place(path), hint)
    found: list[Definition] = []
    for settings, line in zip(declared, lines, strict=True):
        name, place = settings["id"], Place(path, line)
        if problem := keys.ID.problem(name):
            raise HookfwError(f"The name {quoted(name)} {problem}", place)
        if any(name == other.id for other in found):
            raise HookfwError(f"Two hooks are named `{name}`.", place, "Rename one.")
        for tool in settings["tools"]:
            if problem := keys.TOOL.problem(str(tool)):
                raise HookfwError(f"The tool {quoted(str(tool))} of `{name}` {problem}", place)
        try:
            definition = _read_as_manifest(settings, path)
        except HookfwError as error:
            raise HookfwError(f"In the hook `{name}`: {error.message}", place, error.hint) from None
        examples = [replace(example, place=place) for example in definition.examples]
        found.append(replace(definition, place=place, examples=examples))
    return found


def _read_as_manifest(settings: JsonObject, path: str) -> Definition:
    """Read what `@hook` was given as a manifest's item, so that it gets the same checks."""
    hook = {**settings, "language": "python", "entry": "custom.py:function"}
    text = json.dumps([hook], ensure_ascii=False)
    text = re.sub(_NOT_YAML, lambda one: f"\\u{ord(one[0]):04x}", text)
    (fields,) = keys.MANIFEST.read(yaml_tree.parse(text, path), "@hook")
    return read_definition(fields, builtin_manifest, None)
