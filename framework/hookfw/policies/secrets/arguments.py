"""Credentials on a command line: password flags and bearer tokens."""

from __future__ import annotations

from hookfw.policies.secrets import placeholders
from hookfw.policies.secrets.finding import Finding, scan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_VALUE = r"""(?:"([^"\n]{1,512}+)"|'([^'\n]{1,512}+)'|([^\s"';|&-][^\s"';|&]*+))"""
_SAME_COMMAND = r"[^\n;|&]{0,200}?"
# What must all be in the text, and a regex whose last group to match is the secret.
_FORMS = (
    (("bearer ",), r"(?i)bearer +((?=[\w.~+/=-]{0,40}\d|[\w.~+/=-]{16})[\w.~+/=-]{6,}+)"),
    (("--", "pass"), rf"--(?:\w{{1,20}}-){{0,2}}pass(?:word|wd|phrase)?[ \t]+{_VALUE}"),
    (("--", "token "), rf"--(?:\w{{1,20}}-){{0,2}}token[ \t]+{_VALUE}"),
    (("--", "secret "), rf"--(?:\w{{1,20}}-){{0,2}}secret[ \t]+{_VALUE}"),
    (("--", "key "), rf"--(?:api|access|secret)-?key[ \t]+{_VALUE}"),
    (("mysql", " -p"), rf"mysql{_SAME_COMMAND} -p{_VALUE}"),
    (("mariadb", " -p"), rf"mariadb{_SAME_COMMAND} -p{_VALUE}"),
    (("mongo", " -p"), rf"mongo(?:sh|dump|restore)? {_SAME_COMMAND}-p +{_VALUE}"),
    (("sshpass", " -p"), rf"sshpass +-p *{_VALUE}"),
    ((" login ", " -p"), rf" login{_SAME_COMMAND} -p +{_VALUE}"),
    (("sqlcmd", " -p"), rf"sqlcmd{_SAME_COMMAND} -P *{_VALUE}"),
    (("redis-cli", " -a"), rf"redis-cli{_SAME_COMMAND} -a +{_VALUE}"),
    (("curl", "-u"), r""" (?:-u ?|--user[ =])["']?[^\s:"']{0,128}+:([^\s"']++)"""),
    (("password '",), r"(?i)\bpassword '([^'\n]{1,512}+)'"),
    (("identified by '",), r"(?i)identified by '([^'\n]{1,512}+)'"),
)


def find(text: str, folded: str) -> Iterator[Finding]:
    for markers, pattern in _FORMS:
        if all(marker in folded for marker in markers):
            for match in scan(pattern, text):
                start, end = match.span(match.lastindex or 0)
                if not placeholders.is_fill_in(text[start:end]):
                    yield Finding(start, end, "secret")
