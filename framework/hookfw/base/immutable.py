"""`@immutable`: a frozen dataclass that is quicker to define. Dispatch does not use it.

`dataclass(frozen=True)` compiles six methods for each class, which came to a tenth of an install.
Here only `__init__` is compiled, and it is mypy that refuses an assignment to a field.
"""

from dataclasses import dataclass, field, fields
from typing import Any, TypeVar, dataclass_transform

Value = TypeVar("Value")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def immutable(cls: type[Value]) -> type[Value]:
    for name, method in (("__eq__", _equals), ("__hash__", _hash), ("__repr__", _repr)):
        setattr(cls, name, method)
    return dataclass(cls, eq=False, repr=False)


def _compared(value: Any) -> tuple[object, ...]:
    return tuple(getattr(value, one.name) for one in fields(value) if one.compare)


def _equals(value: Any, other: Any) -> bool:
    return type(value) is type(other) and _compared(value) == _compared(other)


def _hash(value: Any) -> int:
    return hash(_compared(value))


def _repr(value: Any) -> str:
    shown = (f"{one.name}={getattr(value, one.name)!r}" for one in fields(value) if one.repr)
    return f"{type(value).__name__}({', '.join(shown)})"
