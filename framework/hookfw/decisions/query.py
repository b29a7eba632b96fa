"""Choosing records from the decision log. Dispatch never imports this."""

import re
import time
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from hookfw.base import globs
from hookfw.base.json_types import LogRecord
from hookfw.decisions.log import time_of
from hookfw.model.plan import MANAGED_PLAN_PATH, load_plan, project_plans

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
            and (not self.project or globs.is_within(str(record.get("project")), self.project))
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


def with_aliases(patterns: tuple[str, ...]) -> tuple[str, ...]:
    """A renamed hook's records are under each id that it has had, and the plans know those."""
    if not patterns:
        return ()
    plans = [load_plan(MANAGED_PLAN_PATH), *project_plans().values()]
    renamed = [hook for plan in plans if plan for hook in plan.hooks if hook.aliases]
    meant = [h for h in renamed if any(globs.matches(p, n) for p in patterns for n in h.names)]
    return (*patterns, *{name for hook in meant for name in hook.names if "/" in name})
