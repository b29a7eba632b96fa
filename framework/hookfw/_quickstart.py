"""How the launcher starts `hookfw run`. It only saves time: `python -m hookfw run` does the same.

Dispatch is some sixty small modules, and Python's import machinery costs more than they do. So
hookfw's own modules are read straight from their bytecode. Anything out of the ordinary, such as
missing or stale bytecode, is left to the real import.

Launchers outlive upgrades, and import this file by name from outside the package.
"""

import _frozen_importlib_external as bootstrap
import _thread
import builtins
import gc
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

_PACKAGES = os.path.dirname(os.path.dirname(__file__))
_LARGEST = 1 << 16  # a larger file is cut short, fails to load, and gets the real import
_ModuleSpec: "Any" = type(__spec__)
_real_import = builtins.__import__
_loading = _thread.RLock()


def main() -> None:
    sys.path[-1] = _PACKAGES  # in place of the package's own folder, where this file was found
    gc.set_threshold(100_000)  # loading code leaves no garbage to find
    builtins.__import__ = _import
    from hookfw.__main__ import main

    main()


def _import(
    name: str,
    globals: "Any" = None,
    locals: "Any" = None,
    fromlist: "Sequence[str] | None" = (),
    level: int = 0,
) -> "Any":
    if level or name.partition(".")[0] != "hookfw":
        return _real_import(name, globals, locals, fromlist, level)
    with _loading:
        if name not in sys.modules:
            _preload(name)
        for member in fromlist or ():
            if name in sys.modules and not hasattr(sys.modules[name], member):
                _preload(f"{name}.{member}")
        return _real_import(name, globals, locals, fromlist, level)


def _preload(name: str) -> None:
    parent, _, last = name.rpartition(".")
    if parent and parent not in sys.modules:
        _import(parent)
    stem = f"{_PACKAGES}/{name.replace('.', '/')}"
    for source in (f"{stem}.py", f"{stem}/__init__.py"):
        if name not in sys.modules and (code := _bytecode(source)):
            _execute(name, source, code)
            if parent:
                setattr(sys.modules[parent], last, sys.modules[name])


def _bytecode(source: str) -> "Any":
    """The cached code of a source file, if its header (PEP 552) says that it is current."""
    folder, _, file = source.rpartition("/")
    try:
        status = os.stat(source)
        path = f"{folder}/__pycache__/{file[:-3]}.{sys.implementation.cache_tag}.pyc"
        descriptor = os.open(path, os.O_RDONLY)  # `open` makes four more system calls
        data = os.read(descriptor, _LARGEST)
        os.close(descriptor)
        stamp = (int(status.st_mtime) & 0xFFFFFFFF) << 32 | status.st_size << 64
        current = data.startswith(bootstrap.MAGIC_NUMBER + stamp.to_bytes(12, "little"))
        return current and marshal.loads(memoryview(data)[16:])
    except (OSError, EOFError, ValueError):
        return None


def _execute(name: str, source: str, code: "Any") -> None:
    module = sys.modules[name] = type(sys)(name)
    module.__file__ = source
    module.__spec__ = _ModuleSpec(name, bootstrap.SourceFileLoader(name, source), origin=source)
    if source.endswith("/__init__.py"):
        module.__path__ = module.__spec__.submodule_search_locations = [os.path.dirname(source)]
    try:
        exec(code, vars(module))
    except BaseException:
        del sys.modules[name]
        raise
