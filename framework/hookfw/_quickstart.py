"""How the launcher starts `hookfw run`. It only saves time: `python -m hookfw run` does the same.

An ordinary call needs some seventy small modules, and finding and reading them one by one costs
more than running them. So their bytecode is kept in one file, the bundle, which is made again when
a source file changes. Each still runs only when it is imported.

Launchers outlive upgrades, and import this file by name from outside the package.
"""

import _thread
import builtins
import gc
import marshal
import os
import sys

try:  # private to CPython, and already loaded
    from _frozen_importlib_external import MAGIC_NUMBER, SourceFileLoader
except ImportError:
    from importlib.machinery import SourceFileLoader
    from importlib.util import MAGIC_NUMBER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

# The bundle has these, the built-in guards, and what they import. Others get the real import.
_ROOTS = (
    "runtime.dispatch runtime.managed languages.builtin languages.rule decisions.records"
    " shell.evaluate.walker shell.programs.file_use policies.secrets.arguments"
    " policies.secrets.assignments policies.workflow.copies copies.recording hosts.duplicates"
)
# Reading scripts has a second bundle, so that a call which starts none does not pay for it.
_SCRIPT_READER = "hookfw.shell.indirect.follower"
_SCRIPT_ROOTS = "follower packages shell_files"
_BUNDLED = ("hookfw", "__future__")
_ModuleSpec: "Any" = type(__spec__)
_real_import = builtins.__import__
_importing = _thread.RLock()
_waiting: "dict[str, Any]" = {}  # the code of each bundled module that has yet to run
_later: "dict[str, str]" = {}  # the bundle to read when a module is first imported


def main() -> None:
    stem, python = sys.argv.pop(1), MAGIC_NUMBER.hex()
    bundle_path = f"{stem}-{python}"
    sys.path[-1] = os.path.dirname(sys.path[-1])  # it was the package's own folder, for this file
    gc.set_threshold(100_000)  # loading code leaves no garbage to find
    _later[_SCRIPT_READER] = f"{stem}.scripts-{python}"
    if _read_bundle(bundle_path):
        builtins.__import__ = _import
    else:
        _write_bundles(bundle_path)
    from hookfw.__main__ import main

    main()


def _read_bundle(path: str) -> bool:
    try:
        with open(path, "rb", buffering=0) as file:
            stamps, code = marshal.loads(file.read())
        if stamps == _stamps([module.co_filename for module in code.values()]):
            _waiting.update(code)
    except (OSError, EOFError, ValueError, TypeError, AttributeError):
        pass
    return bool(_waiting)


def _write_bundles(path: str) -> None:
    from hookfw import hosts

    for root in (*_ROOTS.split(), *_guard_modules()):
        __import__(f"hookfw.{root}")
    hosts.get_host()
    hosts.settings_folders()
    written = _write_bundle(path, ())
    for root in _SCRIPT_ROOTS.split():
        __import__(f"hookfw.shell.indirect.{root}")
    _write_bundle(_later[_SCRIPT_READER], written)


def _write_bundle(path: str, left_out: "Sequence[str]") -> "list[str]":
    """Bundle the modules that are loaded. Returns their names."""
    from hookfw.base.files import write_bytes

    names = [name for name in sys.modules if name.startswith(_BUNDLED) and name not in left_out]
    ours: Any = [sys.modules[name] for name in names]
    stamps = _stamps([module.__file__ for module in ours])  # first, so that no edit is missed
    code = {module.__name__: module.__loader__.get_code(module.__name__) for module in ours}
    try:
        write_bytes(path, marshal.dumps((stamps, code)), 0o644)
    except OSError:
        pass  # then each call is a little slower
    return names


def _guard_modules() -> "Iterator[str]":
    """The modules of the built-ins that have no side effects. Dispatch has no YAML parser."""
    policies = os.path.join(os.path.dirname(__file__), "policies")
    for group in os.listdir(policies):
        if os.path.isfile(path := os.path.join(policies, group, ".hookfw-hooks.yaml")):
            with open(path, encoding="utf-8") as manifest:
                for hook in manifest.read().split("\n- id:"):
                    module = hook.partition("\n  entry: ")[2].partition(".py:")[0]
                    if module and "\n  side_effects: true" not in hook:
                        yield f"policies.{group}.{module.replace('/', '.')}"


def _stamps(sources: "list[str]") -> "list[object]":
    statuses = map(os.stat, sources)
    return [__file__, *((status.st_ctime_ns, status.st_size) for status in statuses)]


def _import(
    name: str,
    globals: "Any" = None,
    locals: "Any" = None,
    fromlist: "Sequence[str] | None" = (),
    level: int = 0,
) -> "Any":
    if not level and name.startswith(_BUNDLED):
        with _importing:
            if name in _later:
                _read_bundle(_later.pop(name))
            module = sys.modules.get(name) or _run_bundled(name)
            if module and fromlist and _has_members(module, fromlist):
                return module
    return _real_import(name, globals, locals, fromlist, level)


def _has_members(module: "Any", members: "Sequence[str]") -> bool:
    for member in members:
        if member not in module.__dict__ and not _run_bundled(f"{module.__name__}.{member}"):
            return False
    return True


def _run_bundled(name: str) -> "Any":
    """The module, or None if it is not in the bundle."""
    parent, _, last = name.rpartition(".")
    if parent and parent not in sys.modules:
        _run_bundled(parent)
    code = _waiting.pop(name, None)
    if code is None or name in sys.modules:
        return sys.modules.get(name)
    module = sys.modules[name] = type(sys)(name)
    source = module.__file__ = code.co_filename
    module.__spec__ = _ModuleSpec(name, SourceFileLoader(name, source), origin=source)
    if source.endswith("/__init__.py"):
        module.__path__ = module.__spec__.submodule_search_locations = [os.path.dirname(source)]
    try:
        exec(code, vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    if parent:
        setattr(sys.modules[parent], last, module)
    return module
