"""Compiling Python source without `compile`, whose first call builds every class of `ast`.

That takes a fifth as long as starting Python. `exec` builds none, so this takes the code from it.
There is no `from __future__` import here, because the source would inherit it.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType


class _Compiled(Exception):
    """Carries the code out of `exec`, before any of it runs."""


def compile_source(source: bytes, path: str) -> "CodeType":
    profiler = sys.getprofile()
    try:
        sys.setprofile(_stop_at_start)
        exec(source, {})
    except _Compiled as compiled:
        return _from_file(compiled.args[0], path)
    except Exception:
        pass  # `compile` raises it again, with the file's name
    finally:
        sys.setprofile(profiler)
    return compile(source, path, "exec")


def _stop_at_start(frame: "FrameType", event: str, _: object) -> None:
    if event == "call" and frame.f_code.co_filename == "<string>":
        raise _Compiled(frame.f_code)


def _from_file(code: "CodeType", path: str) -> "CodeType":
    inner = [_from_file(one, path) if type(one) is type(code) else one for one in code.co_consts]
    return code.replace(co_filename=path, co_consts=tuple(inner))
