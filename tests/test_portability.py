"""What breaks only on Pythons that the tests seldom run on."""

import re
from pathlib import Path

import hookfw


def test_no_regex_repeats_a_group_possessively():
    # Before 3.11.5, as on Debian 12, such a group matches too much and raises nothing.
    possessive_group = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")
    sources = {path: path.read_text("utf-8") for path in Path(hookfw.__file__).parent.rglob("*.py")}
    assert sources
    assert [path for path, text in sources.items() if possessive_group.search(text)] == []
