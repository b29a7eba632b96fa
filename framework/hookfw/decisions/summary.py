"""What happened in an agent's sessions, from the timeline and the log. Nothing here prints.

`hookfw summary` and the dashboard both show this. Dispatch never imports it.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from typing import TYPE_CHECKING, Literal

from hookfw.decisions import denials
from hookfw.decisions.log import UNINSTALL, masked
from hookfw.decisions.query import call_of, is_agents, newest_first, time_of
from hookfw.model.events import GUARD_EVENTS
from hookfw.model.weakening import Weakening
from hookfw.timeline.changes import has_copy, is_same, is_wiped
from hookfw.timeline.history import History, iso_time, kind_of, relative

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from hookfw.base.json_types import JsonObject, LogRecord
    from hookfw.timeline.records import Change, Item

_REDACTOR = "builtin/sanitize-api-keys"
_OUT_OF_ORDER = 200  # records that may follow a newer one, as when agents write side by side
_STILL_ON = ("ignored", "overridden")  # weakenings that turn no guard off

# A `skipped` call needed an answer that nobody could give. An `asked` one got no yes.
Outcome = Literal["denied", "skipped", "asked", "allowed"]


@dataclass
class ChangedFile:
    """What a turn's calls made of one file. `change` runs from before the first to the last."""

    path: str  # from the project's folder
    change: Change
    is_restored: bool

    @property
    def kind(self) -> str:
        return kind_of(self.change)

    def as_data(self) -> JsonObject:
        return {"path": self.path, "change": self.kind, "restored": self.is_restored}


@dataclass
class Loss:
    """A call that destroyed uncommitted content."""

    call: Item
    files: list[str]
    without_copy: list[str]
    is_restored: bool
    command: str  # empty if nothing is left to restore

    def as_data(self) -> JsonObject:
        return {
            "id": self.call["id"],
            "time": iso_time(self.call["time"]),
            "subject": self.call["command"],
            "finished": self.call["kind"] != "unended",
            "files": self.files,
            "without_copy": self.without_copy,
            "restored": self.is_restored,
            "command": self.command or None,
        }


@dataclass
class LoggedCall:
    """A call as one record of the log has it. Texts are masked when read, as that is slow."""

    record: LogRecord

    @property
    def tool(self) -> str:
        return str(self.record.get("tool") or "")

    @property
    def subject(self) -> str:
        return masked(str(self.record.get("subject") or ""))

    def as_data(self) -> JsonObject:
        return {"time": self.record["time"], "tool": self.tool, "subject": self.subject}


@dataclass
class StoppedCall(LoggedCall):
    """A call that hooks held up, however often the agent tried it in one turn."""

    objections: dict[str, LogRecord] = field(default_factory=dict)  # by hook
    outcome: Outcome = "asked"
    command: str = ""  # empty if `hookfw allow` cannot let it through

    @property
    def reasons(self) -> dict[str, str]:
        return {hook: masked(str(one.get("message"))) for hook, one in self.objections.items()}

    def as_data(self) -> JsonObject:
        return super().as_data() | {
            "outcome": self.outcome,
            "hooks": [{"hook": hook, "reason": reason} for hook, reason in self.reasons.items()],
            "code": self.record.get("code"),
            "command": self.command or None,
        }


@dataclass
class Turn:
    """All that followed one prompt."""

    time: float
    calls: list[Item] = field(default_factory=list)  # those that changed files
    files: list[ChangedFile] = field(default_factory=list)
    losses: list[Loss] = field(default_factory=list)
    stopped: list[StoppedCall] = field(default_factory=list)
    secrets_hidden: list[LoggedCall] = field(default_factory=list)
    secrets_seen: list[LoggedCall] = field(default_factory=list)  # by the model, in a failure
    command: str = ""  # takes back this turn and all later ones. Empty if nothing is left of it

    @property
    def is_empty(self) -> bool:
        secrets = self.secrets_hidden or self.secrets_seen
        return not (self.files or self.losses or self.stopped or secrets)

    def as_data(self) -> JsonObject:
        return {
            "time": iso_time(self.time),
            "files": [file.as_data() for file in self.files],
            "losses": [loss.as_data() for loss in self.losses],
            "stopped": [call.as_data() for call in self.stopped],
            "secrets_hidden": [call.as_data() for call in self.secrets_hidden],
            "secrets_seen": [call.as_data() for call in self.secrets_seen],
            "command": self.command or None,
        }


@dataclass
class Session:
    """One agent session. Turns in which nothing happened are left out."""

    id: str
    host: str  # empty if the log has nothing of it
    start: float
    end: float
    turns: list[Turn]
    guards_off: list[str]  # a sentence for each that was off, or failed, at some time

    def as_data(self) -> JsonObject:
        return {
            "session": self.id,
            "host": self.host,
            "start": iso_time(self.start),
            "end": iso_time(self.end),
            "turns": [turn.as_data() for turn in self.turns],
            "guards_off": self.guards_off,
        }


def last_session(history: History) -> list[Session]:
    """Return the project's last session, if it has had any."""
    session_id = last_session_id(history)
    return [] if session_id is None else session_with_id(history, session_id)


def session_with_id(history: History, session_id: str) -> list[Session]:
    """Return one session, or none if nothing is left of it."""
    found = newest_first(session_id or history.root)
    records = [record for record in found if record.get("session") == session_id]
    items = [item for item in history.items if item["session"] == session_id]
    return _with_uninstalls(history.root, summarise(history, reversed(records), items))


def sessions_since(history: History, moment: float) -> list[Session]:
    """Return what has happened in the project since a time."""
    records = list(filter(is_agents, _project_records(history.root, moment)))
    items = [item for item in history.items if item["time"] >= moment]
    active = {one["session"] for one in records} | {item["session"] for item in items}
    started = {one["session"] for one in records if one.get("verdict") == "session"}
    for session_id in filter(None, active - started):  # which guards were off when the time began
        states = (one for one in newest_first(session_id) if one.get("verdict") == "session")
        records += islice((one for one in states if one.get("session") == session_id), 1)
    sessions = summarise(history, reversed(records), items)
    for session in sessions:
        session.start = max(session.start, moment)
    return _with_uninstalls(history.root, sessions)


def _with_uninstalls(root: str, sessions: list[Session]) -> list[Session]:
    """Tell each session of an uninstall that followed its start: it may have gone on unseen."""
    for record in _project_records(root, sessions[0].start) if sessions else ():
        if record.get("event") == UNINSTALL:
            moment = time_of(record) or 0
            [*_, session] = (one for one in sessions if one.start <= moment)
            text = f"{datetime.fromtimestamp(moment):%Y-%m-%d %H:%M}: {record.get('message')}"
            if text not in session.guards_off:  # each host has a record
                session.guards_off.append(text)
    return sessions


def last_session_id(history: History) -> str | None:
    """Return the session that did something last. One that has only been opened comes after all."""
    signs: list[tuple[bool, float, str]] = []  # whether it shows work, its time, and its session
    marks: Counter[str] = Counter()
    for item in history.items:
        if item["kind"] in ("mark", "call", "unended"):
            marks[item["session"]] += 1
            has_worked = item["kind"] != "mark" or marks[item["session"]] > 1
            signs.append((has_worked, item["time"], item["session"]))
    last_work = max((moment for has_worked, moment, _ in signs if has_worked), default=0)
    for record in filter(is_agents, _project_records(history.root, last_work)):
        has_worked = record.get("verdict") != "session"
        signs.append((has_worked, time_of(record) or 0, record["session"]))
        if has_worked:
            break
    return max(signs)[2] if signs else None


def summarise(
    history: History, records: Iterable[LogRecord], items: Iterable[Item]
) -> list[Session]:
    """Return the sessions that these records and items tell of. All three go oldest first."""
    records_of: dict[str, list[LogRecord]] = defaultdict(list)
    for record in records:
        if time_of(record) is not None:
            records_of[str(record.get("session"))].append(record)
    items_of: dict[str, list[Item]] = defaultdict(list)
    for item in items:
        if item["kind"] in ("mark", "call", "unended"):
            items_of[item["session"]].append(item)
    builder = _Builder(history)
    ids = {*records_of, *items_of}
    sessions = [builder.session(one, records_of[one], items_of[one]) for one in ids]
    return sorted(sessions, key=lambda session: session.start)


class _Builder:
    """Makes sessions, knowing what can still be undone or allowed."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._open_losses = {call["id"]: lost for call, lost in history.open_losses()}
        self._denials = {denial["code"]: denial for denial in denials.recent()}

    def session(self, session_id: str, records: list[LogRecord], items: list[Item]) -> Session:
        own = [record for record in records if record.get("verdict") != "allow-granted"] or records
        times = [item["time"] for item in items]
        times += [time_of(record) or 0 for record in own[:1] + own[-1:]]
        starts = sorted([min(times), *(item["time"] for item in items if item["kind"] == "mark")])
        turns = [Turn(start) for start in starts]
        for item in items:
            if item["kind"] != "mark":
                self._add_call(turns[bisect_right(starts, item["time"]) - 1], item)
        stopped: dict[tuple[float, str], StoppedCall] = {}
        for record in own:
            moment = (time_of(record) or 0) + 0.001  # the log rounds down
            _add_record(turns[max(bisect_right(starts, moment) - 1, 0)], record, stopped)
        for turn in turns:
            self._finish(turn)
        host = str(records[0].get("host") or "") if records else ""
        turns = [turn for turn in turns if not turn.is_empty]
        guards_off = list(dict.fromkeys(_guards_off(records)))
        return Session(session_id, host, min(times), max(times), turns, guards_off)

    def _add_call(self, turn: Turn, call: Item) -> None:
        if call["kind"] == "unended":  # it may have been declined, or its agent killed
            lost = list(filter(is_wiped, call["changes"]))
            left = [change for change in lost if not self._is_restored(call, change)]
        else:
            turn.calls.append(call)
            lost = [change for change in call["changes"] if "lost" in change]
            left = self._open_losses.get(call["id"], [])
        if not lost:
            return
        files = [relative(change["path"], call["root"]) for change in lost]
        gone = [relative(change["path"], call["root"]) for change in lost if not has_copy(change)]
        command = f"hookfw undo {call['id']}" if any(map(has_copy, left)) else ""
        turn.losses.append(Loss(call, files, gone, not left, command))

    def _finish(self, turn: Turn) -> None:
        """Work out the turn's files, and the commands that are still of use."""
        files: dict[str, ChangedFile] = {}
        for call in turn.calls:
            for change in call["changes"]:
                name = relative(change["path"], self._history.root)
                file = files.setdefault(name, ChangedFile(name, change, True))
                file.change = {**file.change, "after": change["after"]}
                file.is_restored = file.is_restored and self._is_restored(call, change)
        for name in sorted(files):
            if not is_same(files[name].change["before"], files[name].change["after"]):
                turn.files.append(files[name])
        if not all(file.is_restored for file in turn.files):
            turn.command = f"hookfw rewind {turn.calls[0]['id']}"
        for stopped in turn.stopped:
            denial = self._denials.get(stopped.record.get("code", ""))
            if denial and denial["has_run"]:  # perhaps in a later session
                stopped.outcome = "allowed"
            elif denial and stopped.outcome != "allowed" and denials.can_pass(denial):
                stopped.command = f"hookfw allow {denial['code']}"

    def _is_restored(self, call: Item, change: Change) -> bool:
        return (call["id"], change["path"]) in self._history.taken_back


def _add_record(
    turn: Turn, record: LogRecord, stopped: dict[tuple[float, str], StoppedCall]
) -> None:
    """Put a record in its turn. `stopped` has the session's calls so far, by turn and by code."""
    verdict = record.get("verdict")
    if record.get("mode") == "audit":
        return
    if verdict in ("deny", "ask") and record.get("event") in GUARD_EVENTS:
        key = turn.time, call_of(record)
        if key not in stopped:
            stopped[key] = StoppedCall(record)
            turn.stopped.append(stopped[key])
        stopped[key].objections[str(record.get("hook"))] = record
        stopped[key].outcome = _outcome(stopped[key].objections.values())
    elif verdict == "allowed-once" or (verdict == "approve" and record.get("hook") == "hookfw"):
        for (_, code), call in stopped.items():
            if code == record.get("code"):
                call.outcome = "allowed"
    elif verdict == "redact":
        turn.secrets_hidden.append(LoggedCall(record))
    elif verdict == "notify" and record.get("hook") == _REDACTOR:
        turn.secrets_seen.append(LoggedCall(record))


def _outcome(objections: Iterable[LogRecord]) -> Outcome:
    kinds = {"skipped" if one.get("skipped") else one["verdict"] for one in objections}
    if "deny" in kinds:
        return "denied"
    return "skipped" if "skipped" in kinds else "asked"


def _guards_off(records: list[LogRecord]) -> Iterator[str]:
    enforcing: set[str] = set()
    for record in records:
        if record.get("verdict") == "error":
            yield masked(f"{record.get('hook')} failed: {record.get('message')}")
        if record.get("verdict") != "session":
            continue
        yield from map(masked, record.get("problems", ()))
        weakened = [one for one in record.get("weakenings", ()) if one["kind"] not in _STILL_ON]
        for one in weakened:
            yield masked(str(Weakening(one["hook"], one["kind"], one["cause"], one["remedy"])))
        earlier = enforcing
        enforcing = {one["hook"] for one in record.get("hooks", ()) if one["mode"] != "audit"}
        if gone := earlier - enforcing - {one["hook"] for one in weakened}:
            yield f"Turned off during the session: {', '.join(sorted(gone))}."


def _project_records(root: str, since: float) -> Iterator[LogRecord]:
    """Yield the project's records, newest first, back to a time."""
    older = 0
    for record in newest_first(root):
        moment = time_of(record)
        if moment is None or root not in (record.get("project"), record.get("cwd")):
            continue
        if moment >= since:
            yield record
        elif (older := older + 1) > _OUT_OF_ORDER:
            return
