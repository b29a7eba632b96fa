"""JSON through the C accelerator alone: `import json` pulls in `re` and doubles start-up."""

from __future__ import annotations

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    _accelerator: Any

_accelerator = _json


class _Options:
    strict = True
    parse_float = parse_constant = float
    parse_int = int

    def __getattr__(self, _hook: str) -> None:
        """No hook is set, whichever ones this Python asks for."""


def _refuse(value: object) -> None:
    raise TypeError(f"{type(value).__name__} is not JSON data")


_scan = _accelerator.make_scanner(_Options())


def loads(text: str) -> Any:
    """Parse one JSON document, or raise ValueError."""
    text = text.strip(" \t\r\n")
    try:
        value, end = _scan(text, 0)
        if end == len(text):
            return value
    except RecursionError:
        raise ValueError("nested too deeply") from None
    except (StopIteration, SystemError, ValueError):
        pass
    import json  # only the full module can say what is wrong

    return json.loads(text)


def dump_line(value: object) -> bytes:
    """One line of UTF-8. A lone surrogate is spelt as JSON spells it."""
    quote = _accelerator.encode_basestring
    encode = _accelerator.make_encoder({}, _refuse, quote, None, ":", ",", False, False, False)
    return "".join((*encode(value, 0), "\n")).encode(errors="backslashreplace")


def dumps(value: object) -> str:
    return dump_line(value)[:-1].decode()
