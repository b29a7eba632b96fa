from dataclasses import replace

from hookfw.base.immutable import immutable


@immutable
class Pin:
    repo: str
    rev: str = "v1"


def test_values_compare_hash_and_print_by_their_fields():
    assert {Pin("a"), Pin("a", "v1"), replace(Pin("a"), rev="v2")} == {Pin("a"), Pin("a", "v2")}
    assert Pin("a") not in (Pin("b"), ("a", "v1"))
    assert repr(Pin("a")) == "Pin(repo='a', rev='v1')"
