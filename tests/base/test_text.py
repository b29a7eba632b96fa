# ruff: noqa: RUF001
import random

from hookfw.base.text import one_line, printable
from support.serving import log_decision

SCOTLAND = "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in "gbsct\x7f")
AS_TYPED = [
    "echo 今日は\u3000晴れ 葛\U000e0100",
    "echo می\u200cخواهم PDF\u200cخو שלום\u200f",
    "echo क्\u200dष",
    "echo 👩🏽\u200d💻 🏳\ufe0f\u200d🌈 ❤\ufe0f 1\ufe0f\u20e3 \U0001fae9 " + SCOTLAND,
]
DECEIVING = {
    "ls \u202etxt.sh\u2066": r"ls \u202etxt.sh\u2066",
    "r\u200dm s\u200cudo a\u200bb\u200f": r"r\u200dm s\u200cudo a\u200bb\u200f",
    "rm a\xa0b\u2028c\x85\x1c": r"rm a\xa0b\u2028c\x85\x1c",
    "\u200dls \u3164 x\ufe0f": r"\u200dls \u3164 x\ufe0f",
    "😀\ufe0f\ufe01\U000e0101": "😀\ufe0f" + r"\ufe01\U000e0101",
    "\U0001f3f4\U000e0072\U000e006d": "\U0001f3f4" + r"\U000e0072\U000e006d",
    "é\x1b[2J\ud800": r"é\x1b[2J\ud800",
}


def test_only_what_can_deceive_is_escaped(project):
    expected = {**{text: text for text in AS_TYPED}, **DECEIVING}
    for typed, shown in expected.items():
        assert printable(typed) == one_line(typed) == shown
        log_decision(typed)
    lines = project.hookfw("log").out.split("\n")
    assert lines[1::3] == [f"  {shown}" for shown in expected.values()]


def test_no_neighbour_lets_a_control_or_an_override_through():
    never = "\x00\x1b\r\x9b\u202e\u2067\u200b\ufeff\u2028\ud800"
    pieces = [*never, *"a می😀\u200d\u200c\ufe0f\u20e3\U0001f3f4", SCOTLAND]
    rng = random.Random(0)
    for _ in range(2_000):
        shown = printable("".join(rng.choices(pieces, k=8)))
        assert not set(shown) & set(never)
