"""The shell commands in a script of GNU sed: `e command`, and `s/a/command/e`."""

from __future__ import annotations

import re

from hookfw.programs.effects import Launch, aside_launch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.programs.command import Command

_STEP = re.compile(
    r""" /(?:\\.|[^/\\\n])*/?                                    # an address
    | [sy](?P<sign>[^\w\s\\]) (?:\\.|(?!(?P=sign))[^\\])* (?P=sign)?
      (?P<new>(?:\\.|(?!(?P=sign))[^\\])*) (?P=sign)? (?P<flags>\w*)
    | e(?P<command>.*)
    | [aicrRwW\#].* | [btT:][^;\n]*                             # these take text""",
    re.VERBOSE,
)
_FROM_INPUT = "$(cat)"  # stands for a value that is not known, as for `xargs`


def launches_in(script: str, command: Command) -> list[Launch]:
    command.site.limits.charge(len(script))
    launches = []
    for step in _STEP.finditer(script):
        text = step["command"]
        if "e" in (step["flags"] or ""):
            text = re.sub(r"\\(\D)|&|\\\d", lambda found: found[1] or _FROM_INPUT, step["new"])
        if text and text.strip():
            launches.append(aside_launch(text, script))
    return launches
