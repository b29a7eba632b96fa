"""The decision log as the dashboard shows it: filtered, counted and cut into bars."""

import math
import threading
import time
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise, takewhile
from operator import attrgetter

from hookfw.base.json_types import JsonObject, LogRecord
from hookfw.base.text import printable, shorten
from hookfw.decisions import denials
from hookfw.decisions.log import TEXT_LIMIT
from hookfw.decisions.query import Reader, call_of, is_agents, time_of, verdict_of
from hookfw.web.page_text import command, is_chosen, shown
from hookfw.web.project_reports import Guards

# Ids that hookfw or the host made, and which differ too often to be worth masking.
_IDS = ("ms", "code", "tool_use_id")
_TEXTS = (
    *("verdict", "mode", "hook", "subject", "message", "detail", "source", "rev", "commit"),
    *("scope", "event", "tool", "project", "cwd", "session", "host", "origin"),
)
_LIMITS = {"detail": 2 * TEXT_LIMIT}
_GROUPS = {
    "allowed-once": "allowed",
    "deny": "deny",
    "ask": "ask",
    "redact": "redact",
    "audit": "audit",
    "error": "error",
}
DECISIONS_KEPT = 100_000  # more than the log holds before it rotates
MOST_ROWS = 1_000  # in one answer
HOUR, DAY = 3_600, 86_400
# For each period, its length in bars and the seconds that one stands for.
PERIODS = {"1h": (30, 120), "24h": (24, HOUR), "7d": (28, 6 * HOUR), "30d": (30, DAY)}
_TIME = attrgetter("time")
_CALLS_SHOWN = 50


@dataclass(frozen=True, slots=True)
class Decision:
    """One record of the log. Only masked text is kept, so that no search finds more."""

    id: int
    time: float
    group: str
    hook: str  # as shown
    folder: str  # the project's real path
    call: int  # the same for each hook that stopped one call
    values: tuple[str, ...]
    cut: tuple[str, ...]  # the fields that have lost their end
    searchable: str

    def as_row(self) -> JsonObject:
        fields = dict(zip((*_TEXTS, *_IDS), self.values, strict=True))
        return {"id": self.id, "time": self.time, "group": self.group, "cut": self.cut, **fields}


@dataclass(frozen=True)
class Span:
    """When one agent session was at work in a project."""

    folder: str
    session: str
    host: str
    start: float
    end: float
    has_worked: bool  # or else it was only opened

    def joined(self, other: "Span | None") -> "Span":
        if not other:
            return self
        start, end = min(self.start, other.start), max(self.end, other.end)
        has_worked = self.has_worked or other.has_worked
        return Span(self.folder, self.session, self.host or other.host, start, end, has_worked)


@dataclass(frozen=True)
class PageQuery:
    """What the page asks for. An empty value is no filter."""

    period: str = ""
    search: str = ""
    group: str = ""
    hook: str = ""
    project: str = ""
    rows: int = 50
    after: int = 0  # the id of the last row that the page has


class Decisions:
    """The log's decisions, kept in memory. Any thread may call it."""

    def __init__(self) -> None:
        self.count = 0
        self.sessions = 0
        self._reader = Reader()
        self._kept: list[Decision] = []  # oldest first; replaced and never changed
        self._guards = Guards()
        self._spans: dict[tuple[str, str], Span] = {}
        self._lock = threading.Lock()

    def catch_up(self, is_stopping: Callable[[], bool] = lambda: False) -> None:
        """Take in what was logged since the last call. Raises OSError."""
        with self._lock:
            new: list[Decision] = []
            try:
                new.extend(takewhile(lambda _: not is_stopping(), self._read_new()))
            finally:
                if new:
                    self._kept = sorted(self._kept + new, key=_TIME)[-DECISIONS_KEPT:]

    def _read_new(self) -> Iterator[Decision]:
        for record in self._reader.new_records():  # each is masked as it is taken in
            if (moment := time_of(record)) is None:
                continue
            if is_agents(record):
                self._note_span(moment, record)
            if record.get("verdict") == "session":
                self.sessions += 1
                self._guards.note_session(moment, record)
            else:
                self.count += 1
                self._guards.note_project(str(record.get("project") or ""))
                yield _read_decision(self.count, moment, record)

    def _note_span(self, moment: float, record: LogRecord) -> None:
        name = str(record.get("project") or ""), str(record["session"])
        host, has_worked = str(record.get("host") or ""), record.get("verdict") != "session"
        span = Span(*name, host, moment, moment, has_worked)
        self._spans[name] = span.joined(self._spans.get(name))

    def spans(self) -> dict[tuple[str, str], Span]:
        """Return the sessions in the log, by project and id."""
        with self._lock:
            return self._spans.copy()

    def guards(self, project: str) -> list[JsonObject]:
        with self._lock:
            return self._guards.report(project)

    def report(self, query: PageQuery) -> JsonObject:
        with self._lock:
            kept, folders = self._kept, self._guards.folders()
        now = time.time()
        is_stale = bool(kept) and kept[-1].time < now - 6 * DAY
        period = query.period or ("all" if is_stale else "7d")
        length, step = PERIODS.get(period) or _whole_log_period(kept, now)
        since = now - length * step  # as `hookfw log --since` counts
        # Bars end on the local clock's hours and midnights, so the first and last are part full.
        end = now + step - (now + time.localtime(now).tm_gmtoff) % min(step, DAY)
        bars = math.ceil((end - since) / step)
        start = end - bars * step
        in_view = kept[bisect_left(kept, since, key=_TIME) :]
        if query.project:
            chosen = {folder for folder in folders if is_chosen(folder, query.project)}
            in_view = [decision for decision in in_view if decision.folder in chosen]
        found = _search(in_view, query.search)
        of_hook = _having(found, "hook", query.hook)
        matching = _having(of_hook, "group", query.group)
        rest = _before(matching, query.after)
        rows = list(islice(reversed(rest), min(query.rows, MOST_ROWS)))
        counts = Counter(map(attrgetter("hook", "group"), found))
        return {
            "period": period,
            "logged": len(kept),
            "matching": len(matching),
            "projects": sorted(set(map(shown, folders))),
            "totals": _totals(counts, query.hook),
            "calls": _calls_stopped(of_hook),
            "chart": {"start": start, "step": step, "bars": _bars(matching, start, step, bars)},
            "hooks": _busiest_hooks(counts, query.group),
            "rows": _with_allow_commands(rows),
            "older": len(rest) - len(rows),
            "allowed": _allowed_once(_having(of_hook, "group", "allowed")[::-1]),
        }


def _read_decision(number: int, moment: float, record: LogRecord) -> Decision:
    texts = {name: str(record.get(name) or "") for name in _TEXTS}
    if record.get("skipped"):
        texts["verdict"] = "skipped"
    values = (
        *(shown(text, _LIMITS.get(name, TEXT_LIMIT)) for name, text in texts.items()),
        *(printable(shorten(str(record.get(name) or ""), 200)) for name in _IDS),
    )
    return Decision(
        id=number,
        time=moment,
        group=_GROUPS.get(verdict_of(record), "other"),
        hook=shown(texts["hook"]),
        folder=texts["project"],
        call=hash((texts["session"], call_of(record))),
        values=values,
        cut=tuple(name for name in ("subject", "message") if _is_cut(texts[name])),
        searchable="\n".join(values).lower(),
    )


def _is_cut(text: str) -> bool:
    """Whether a text has lost its end, to `shown` or already when it was logged."""
    return len(text) > TEXT_LIMIT or (len(text) == TEXT_LIMIT and text.endswith("…"))


def _whole_log_period(decisions: list[Decision], now: float) -> tuple[int, int]:
    """Return the number of bars, and the seconds of each, that span the whole log."""
    oldest = decisions[0].time if decisions else now
    return 30, DAY * max(1, math.ceil((now - oldest) / DAY / 29))


def _having(decisions: list[Decision], field: str, value: str) -> list[Decision]:
    if not value:
        return decisions
    read = attrgetter(field)
    return [decision for decision in decisions if read(decision) == value]


def _search(decisions: list[Decision], search: str) -> list[Decision]:
    for word in sorted(set(search.lower().split()), key=len, reverse=True):  # long ones are rarer
        decisions = [decision for decision in decisions if word in decision.searchable]
    return decisions


def _before(decisions: list[Decision], last_id: int) -> list[Decision]:
    if not last_id:
        return decisions
    for index, decision in enumerate(decisions):
        if decision.id == last_id:
            return decisions[:index]
    return []


def _bars(decisions: list[Decision], start: float, step: int, count: int) -> list[Counter[str]]:
    edges = (bisect_left(decisions, start + bar * step, key=_TIME) for bar in range(1, count))
    spans = pairwise([0, *edges, len(decisions)])
    return [Counter(map(attrgetter("group"), decisions[first:last])) for first, last in spans]


def _totals(counts: Counter[tuple[str, str]], only_hook: str) -> Counter[str]:
    totals: Counter[str] = Counter()
    for (hook, group), number in counts.items():
        if only_hook in ("", hook):
            totals[group] += number
    return totals


def _calls_stopped(decisions: list[Decision]) -> Counter[str]:
    """Count the calls behind the totals, as the timeline does. Several hooks may stop one call."""
    calls = set(map(attrgetter("group", "call"), decisions))
    return Counter(group for group, _ in calls if group in ("deny", "ask", "allowed"))


def _busiest_hooks(counts: Counter[tuple[str, str]], only_group: str) -> list[JsonObject]:
    by_hook: dict[str, Counter[str]] = defaultdict(Counter)
    for (hook, group), number in counts.items():
        if only_group in ("", group):
            by_hook[hook][group] = number
    busiest = sorted(by_hook, key=lambda hook: (-by_hook[hook].total(), hook))[:6]
    return [{"hook": hook, "counts": by_hook[hook]} for hook in busiest]


def _with_allow_commands(decisions: list[Decision]) -> list[JsonObject]:
    """Return the decisions' rows, with the `hookfw allow` command of each that could use one."""
    rows = [{**decision.as_row(), "allow": ""} for decision in decisions]
    if any(row["code"] for row in rows):
        passable = {
            (denial["code"], denial["call"].get("project"))
            for denial in denials.recent()
            if denials.can_pass(denial)
        }
        for decision, row in zip(decisions, rows, strict=True):
            if (row["code"], decision.folder) in passable:
                row["allow"] = command("allow", row["code"])
    return rows


def _allowed_once(decisions: list[Decision]) -> JsonObject:
    """Return the latest of the records in which a hook stood aside for `hookfw allow`."""
    latest = decisions[:_CALLS_SHOWN]
    rows = _with_allow_commands(latest)
    for decision, row in zip(latest, rows, strict=True):
        session = ("--session", row["session"]) if row["session"] else ()
        row["command"] = command("log", "--project", decision.folder, *session)
    return {"count": len(decisions), "calls": rows}
