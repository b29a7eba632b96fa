"""Secrets known by their place: after a flag, in a header, or fed to a command that wants one."""

from __future__ import annotations

from hookfw.policies.secrets import placeholders
from hookfw.policies.secrets.finding import Finding, scan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_VALUE = r"""(?:"([^"\n]{1,512}+)"|'([^'\n]{1,512}+)'|([^\s"';|&-][^\s"';|&]*+))"""
_SAME_COMMAND = r"(?:\\\n|[^\n;|&]){0,200}?"
_NAME = r"[\w./:@-]{0,80}?(?i:token|password|secret|[_-]key|apikey|_auth)"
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
    (
        ("curl", "="),
        r""" (?:-b|--cookie) +(?:"([^"\n=]*+=[^"\n]++)|'([^'\n=]*+=[^'\n]++)|(\w++=\S++))""",
    ),
    (("authorization:",), r"(?i)authorization: *+[\w-]{2,20} ([\w+/=.:~-]{8,}+)(?![^\s\"'\\])"),
    (
        (" set ",),
        rf"(?:config(?:ure)?|secrets?|env|npm) set (?:-\S{{1,20}} )?[\"']?{_NAME}[\"']? +{_VALUE}",
    ),
    (("git config",), rf"git config (?:--\w++ )?{_NAME} +{_VALUE}"),
    (("secret set",), rf"secret set{_SAME_COMMAND} (?:--body[ =]|-b ?|--value[ =]){_VALUE}"),
    (("secret", "--from-literal"), rf"--from-literal[ =][\"']?[\w.-]{{1,80}}+={_VALUE}"),
    (("--secret-string",), rf"--secret-string[ =]{_VALUE}"),
    (("put-parameter",), rf"put-parameter{_SAME_COMMAND} --value[ =]{_VALUE}"),
    (("security add-",), rf"security add-{_SAME_COMMAND} -w +{_VALUE}"),
    (("htpasswd -",), rf"htpasswd -\w{{0,5}}b\w{{0,5}} (?:[^\s;|&]++ ){{1,2}}{_VALUE}"),
    (("ssh-keygen",), rf"ssh-keygen{_SAME_COMMAND} -[NP] +{_VALUE}"),
    (("vault login ",), rf"vault login +{_VALUE}"),
    (("requirepass",), rf"requirepass +{_VALUE}"),
    (
        ("machine ", "password "),
        rf"(?:login \S{{1,80}}+|machine \S{{1,80}}+)\s++password +{_VALUE}",
    ),
    (("securestring",), r'"SecureString",\s*+"Value": ?"([^"\n]++)"'),
    (("sig", "://"), r"(?i)[?&](?:sig|(?:x-\w{1,9}-)?signature)=([\w%+/=-]{16,}+)"),
    (('"value"', '"name"'), rf'"value": ?"([^"\n]{{1,512}}+)",\s*+"name": ?"{_NAME}"'),
    (("'value'", "'name'"), rf"'value': ?'([^'\n]{{1,512}}+)',\s*+'name': ?'{_NAME}'"),
    (("password '",), r"(?i)\bpassword '([^'\n]{1,512}+)'"),
    (("identified by '",), r"(?i)identified by '([^'\n]{1,512}+)'"),
)
# Commands that take a secret on standard input: what is in the text, and a regex.
_FED_COMMANDS = (
    ("-stdin", r"--(?:password|passphrase|token)-stdin"),
    ("sudo ", r"sudo(?: -\S{1,20}+(?: \w{1,32}+)??){0,4}? (?:-[a-zA-Z]{0,4}S|--stdin)"),
    ("passw", r"(?<![/\w-])(?:/usr/s?bin/)?(?:ch|smb|ht)?passwd\b"),
    ("--with-", r"--with-(?:token|api-key)"),
    ("--passphrase-fd", r"--passphrase-fd"),
    ("secret", r"secrets? (?:set|put|create|versions add)\b"),
    ("env add", r"vercel env add"),
    ("cryptsetup", r"cryptsetup"),
    ("vault login", r"vault login"),
)
_PRINTED = (
    r"""\b(?:echo(?>(?: -[neE]{1,3})*)|printf(?: ["']?%s(?:\\n)?["']?)?) +"""
    r"""((?>(?:"[^"]{0,512}+"|'[^']{0,512}+'|(?!\\\n)[^\n"';|&]){1,512}))"""
    r"(?:\\\n *+)?\|\s*+"
)
_HEREDOC = r"""<<-? ?["']?(?P<end>\w{1,30}+)[^\n]{0,200}+\n((?s:.){1,4000}?)\n\t*(?P=end)\b"""
_COOKIES = r"""(?i)\bcookie\\?["']?: *+\\?["']?([\w.-]{1,80}+=[^\n"'\\]*+)"""


def find(text: str, folded: str) -> Iterator[Finding]:
    for markers, pattern in _FORMS:
        if markers[0] in folded and all(marker in folded for marker in markers):
            yield from _values(pattern, text)


def whole_inputs(text: str, folded: str) -> Iterator[Finding]:
    """All of a Cookie header, and all that a pipe or a redirection feeds to such a command."""
    if "cookie" in folded:
        yield from _values(_COOKIES, text)
    if "|" not in text and "<<" not in text:
        return
    for marker, command in _FED_COMMANDS:
        if marker in folded:
            yield from _values(f"{_PRINTED}(?={_SAME_COMMAND}{command})", text)
            yield from _values(
                rf"cat (?=[^\n|]{{1,40}}+\|{_SAME_COMMAND}{command}){_HEREDOC}", text
            )
            yield from _values(f"{command}{_SAME_COMMAND}(?:<<< *{_VALUE}|{_HEREDOC})", text)


def _values(pattern: str, text: str) -> Iterator[Finding]:
    for match in scan(pattern, text):
        value = match[match.lastindex or 0]
        secret = value.rstrip()
        if len(secret) > 1 and secret[0] == secret[-1] and secret[0] in "\"'":
            secret = secret[1:-1]
        if not placeholders.is_fill_in(secret):
            start = match.start(match.lastindex or 0) + value.find(secret)
            yield Finding(start, start + len(secret), "secret")
