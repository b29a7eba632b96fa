"""What `osascript` does: the shell scripts that it runs, as whom, and what it ends or erases."""

from __future__ import annotations

import re

from hookfw.base.words import joined
from hookfw.programs.effects import Effect, Launch, aside_launch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.programs.matching import Match

_STRING = r'"((?:\\.|[^"\\])*)"?'
# The last is the spelling in JavaScript for Automation.
_SHELL_SCRIPT = rf"(?i)(?:do (?:shell )?script|doShellScript)[ (]{{0,9}}{_STRING}( ?&)?|{_STRING}"
_PRIVILEGES = r"(?i)with administrator privileges|administrator ?privileges:? ?true"


def _code(match: Match) -> str:
    return joined(match.command.values("-e") or [match.command.stdin or ""], "\n")


def shell_scripts(match: Match) -> list[Launch]:
    code = _code(match)
    match.command.charge(len(code))
    launches = []
    for text, has_more, _ in re.findall(_SHELL_SCRIPT, code):
        if text:
            script = re.sub(r'\\(["\\])', r"\1", text) + ("$rest" if has_more else "")
            launches.append(aside_launch(script, code))
    return launches


def privileges(match: Match) -> list[Effect]:
    is_elevated = re.search(_PRIVILEGES, re.sub(_STRING, "", _code(match)))
    return [Effect("elevates", match.command)] if is_elevated else []


def shutdowns(match: Match) -> list[Effect]:
    pattern = r'(?i)"(?:System Events|Finder|loginwindow)"\s{1,9}(?:to )?(?:shut down|restart)\b'
    return [Effect("kills", match.command, "machine")] if re.search(pattern, _code(match)) else []


def emptied_trash(match: Match) -> list[Effect]:
    if not re.search(r"(?i)\bempty (the )?trash\b|\.empty\(", re.sub(_STRING, "", _code(match))):
        return []
    return [Effect("destroys", match.command, "trash", "", "empties the Trash")]
