"""The decision log as the dashboard shows it: filtered, counted and cut into bars."""

import math
import time
from collections import Counter, defaultdict, deque
from dataclasses import dataclass

from hookfw.base.json_types import JsonObject, LogRecord
from hookfw.base.text import printable, shorten
from hookfw.decisions.log import Reader, time_of
from hookfw.policies.secrets.detector import mask

DECISIONS_KEPT = 50_000
MOST_ROWS = 1_000
LONGEST_FIELD = 4_000
HOUR, DAY = 3_600, 86_400
# For each period, the number of bars and the seconds that one stands for.
PERIODS = {"1h": (30, 120), "24h": (24, HOUR), "7d": (28, 6 * HOUR), "30d": (30, DAY)}
_FIELDS = (
    *("verdict", "mode", "hook", "subject", "message", "detail", "source", "rev", "commit"),
    *("scope", "event", "tool", "project", "cwd", "session", "host", "ms"),
)
_OWN_GROUPS = ("deny", "ask", "redact", "error")


@dataclass(frozen=True, slots=True)
class Decision:
    id: int
    time: float
    group: str
    hook: str
    project: str
    values: tuple[str, ...]
    searchable: str

    def as_row(self) -> JsonObject:
        shown = (printable(mask(value)) for value in self.values)
        fields = dict(zip(_FIELDS, shown, strict=True))
        return {"id": self.id, "time": self.time, "group": self.group, **fields}


@dataclass(frozen=True)
class Query:
    """What the page asks for. An empty value is no filter."""

    period: str = ""
    search: str = ""
    group: str = ""
    hook: str = ""
    project: str = ""
    rows: int = 50


class Decisions:
    def __init__(self) -> None:
        self.count = 0
        self._reader = Reader()
        self._kept: deque[Decision] = deque(maxlen=DECISIONS_KEPT)

    def catch_up(self) -> None:
        """Take in what was logged since the last call. Raises OSError."""
        for record in self._reader.unmasked_records():  # `as_row` masks what is shown
            if (moment := time_of(record)) is None or record.get("verdict") == "session":
                continue
            self.count += 1
            self._kept.appendleft(_decision(self.count, moment, record))

    def report(self, query: Query) -> JsonObject:
        now = time.time()
        is_stale = bool(self._kept) and self._kept[0].time < now - 6 * DAY
        period = query.period or ("all" if is_stale else "7d")
        bars, step = PERIODS.get(period) or self._whole_log(now)
        # Bars end on the local clock's hours and midnights.
        end = now + step - (now + time.localtime(now).tm_gmtoff) % min(step, DAY)
        start = end - bars * step
        found = self._search(query, start)
        of_hook = [decision for decision in found if query.hook in ("", decision.hook)]
        of_group = [decision for decision in found if query.group in ("", decision.group)]
        shown = [decision for decision in of_hook if query.group in ("", decision.group)]
        shown.sort(key=lambda decision: decision.time, reverse=True)
        return {
            "period": period,
            "logged": len(self._kept),
            "matching": len(shown),
            "projects": sorted({decision.project for decision in self._kept} - {""}),
            "totals": Counter(decision.group for decision in of_hook),
            "chart": {"start": start, "step": step, "bars": _bars(shown, start, step, bars)},
            "hooks": _busiest_hooks(of_group),
            "rows": [decision.as_row() for decision in shown[: min(query.rows, MOST_ROWS)]],
        }

    def _whole_log(self, now: float) -> tuple[int, int]:
        oldest = min((decision.time for decision in self._kept), default=now)
        return 30, DAY * max(1, math.ceil((now - oldest) / DAY / 29))

    def _search(self, query: Query, start: float) -> list[Decision]:
        words = query.search.lower().split()
        return [
            decision
            for decision in self._kept
            if decision.time >= start
            and query.project in ("", decision.project)
            and all(word in decision.searchable for word in words)
        ]


def _decision(number: int, moment: float, record: LogRecord) -> Decision:
    fields = {name: shorten(str(record.get(name) or ""), LONGEST_FIELD) for name in _FIELDS}
    verdict = fields["verdict"]
    group = verdict if verdict in _OWN_GROUPS else "other"
    if fields["mode"] == "audit" and verdict != "error":
        group = "audit"
    values = tuple(fields.values())
    hook, project = printable(fields["hook"]), printable(fields["project"])
    return Decision(number, moment, group, hook, project, values, "\n".join(values).lower())


def _bars(decisions: list[Decision], start: float, step: int, count: int) -> list[Counter[str]]:
    bars: list[Counter[str]] = [Counter() for _ in range(count)]
    for decision in decisions:
        bars[min(int((decision.time - start) // step), count - 1)][decision.group] += 1
    return bars


def _busiest_hooks(decisions: list[Decision]) -> list[JsonObject]:
    by_hook: dict[str, Counter[str]] = defaultdict(Counter)
    for decision in decisions:
        by_hook[decision.hook][decision.group] += 1
    busiest = sorted(by_hook, key=lambda hook: (-by_hook[hook].total(), hook))[:6]
    return [{"hook": hook, "counts": by_hook[hook]} for hook in busiest]
