"""Choosing records from the decision log. Dispatch never imports this."""

import os
import re
import time
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from hookfw.base import globs
from hookfw.base.json_types import LogRecord
from hookfw.decisions.log import time_of

UNITS = {"s": 1, "m": 60, "h": 3_600, "d": 86_400, "w": 604_800}
# `audit` stands for any finding of a hook in audit mode.
VERDICTS = (
    *("deny", "ask", "instruct", "approve", "notify", "rewrite", "redact", "defer", "halt"),
    *("error", "audit", "session", "allow-granted", "allowed-once"),
)


@dataclass(frozen=True)
class Query:
    """An empty value is no filter."""

    hooks: Collection[str] = ()
    verdicts: Collection[str] = ()
    project: str = ""
    session: str = ""
    since: float | None = None
    until: float | None = None

    def matches(self, record: LogRecord) -> bool:
        hooks, moment = [str(record.get("hook"))], time_of(record)
        if record.get("verdict") == "session":  # shown only when asked for
            if "session" not in self.verdicts:
                return False
            hooks = [one["hook"] for one in record.get("hooks", ())]
            hooks += [one["hook"] for one in record.get("weakenings", ())]
        names = [name for hook in hooks for name in (hook, hook.partition("/")[2])]
        is_audit = record.get("mode") == "audit" and "audit" in self.verdicts
        return (
            (not self.hooks or any(globs.matches(one, n) for one in self.hooks for n in names))
            and (not self.verdicts or is_audit or record.get("verdict") in self.verdicts)
            and (not self.project or _is_within(str(record.get("project")), self.project))
            and str(record.get("session")).startswith(self.session)
            and moment is not None
            and (self.since is None or moment >= self.since)
            and (self.until is None or moment < self.until)
        )


def parse_time(text: str) -> float:
    """An age such as `2h`, or an ISO date or time, local unless it says. Raises ValueError."""
    if age := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhdw])", text.strip()):
        return time.time() - float(age[1]) * UNITS[age[2]]
    return datetime.fromisoformat(text.strip()).timestamp()


def _is_within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))
