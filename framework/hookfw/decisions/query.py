"""Read the decision log, and choose records from it. Dispatch never imports this."""

import os
import re
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import BinaryIO

from hookfw.base import fastjson, globs
from hookfw.base.json_types import LogRecord
from hookfw.decisions.log import OpenFiles, parse_line
from hookfw.model.plan import MANAGED_PLAN_PATH, load_plan, project_plans
from hookfw.model.project import Project
from hookfw.policies.secrets.detector import mask_data

_SECONDS_IN = {"s": 1, "m": 60, "h": 3_600, "d": 86_400, "w": 604_800}
# `audit` stands for any finding of a hook in audit mode.
VERDICTS = (
    *("deny", "ask", "instruct", "approve", "notify", "rewrite", "redact", "defer", "halt"),
    *("error", "audit", "session", "allow-granted", "allowed-once"),
)
# Names and ids, which readers match on and which hold no secret.
PLAIN_FIELDS = (
    *("time", "host", "event", "session", "project", "cwd", "tool", "hook", "rev", "commit"),
    *("scope", "mode", "verdict", "id", "tool_use_id", "code"),
)


class Reader:
    """Reads the log oldest first. Each call of `new_records` goes on where the last one ended."""

    def __init__(self) -> None:
        # By first line, not by name or inode: rotation changes the one and reuses the other.
        self._offsets: dict[bytes, int] = {}

    def new_records(self) -> Iterator[LogRecord]:
        """Yield records as stored, since masking is slow. Mask those that you go on to show."""
        with OpenFiles() as logs:
            for log in logs:
                yield from self._read(log)

    def _read(self, log: BinaryIO) -> Iterator[LogRecord]:
        first_line = log.readline()
        if not first_line.endswith(b"\n"):
            return
        log.seek(self._offsets.get(first_line, 0))
        while (line := log.readline()).endswith(b"\n"):
            self._offsets[first_line] = log.tell()
            if record := parse_line(line):
                yield record


def newest_first(value: str) -> Iterator[LogRecord]:
    """Yield, as stored, the records in which some field has this value. No other line is parsed."""
    wanted = fastjson.dumps(value).encode()
    with OpenFiles() as logs:
        for log in reversed(logs):
            lines = log.read()
            end = lines.rfind(b"\n")
            while (found := lines.rfind(wanted, 0, max(end, 0))) >= 0:
                end = lines.rfind(b"\n", 0, found)
                if record := parse_line(lines[end + 1 : lines.index(b"\n", found)]):
                    yield record


def masked_record(record: LogRecord) -> LogRecord:
    """Mask a record again before it is shown: an older hookfw may have missed some secrets."""
    texts = {name: value for name, value in record.items() if name not in PLAIN_FIELDS}
    return {**record, **mask_data(texts)}


def time_of(record: LogRecord) -> float | None:
    """Return a record's time in seconds since the epoch, or None if it has none."""
    try:
        return datetime.fromisoformat(record["time"]).timestamp()
    except (KeyError, TypeError, ValueError):
        return None


def verdict_of(record: LogRecord) -> str:
    """Return the verdict that a record is counted under. An audit finding stopped nothing."""
    is_finding = record.get("mode") == "audit" and record.get("verdict") != "error"
    return "audit" if is_finding else str(record.get("verdict"))


def call_of(record: LogRecord) -> str:
    """Return what the records of one stopped call share, whichever hook or try they are from."""
    return str(record.get("code") or record.get("subject"))


@lru_cache(1_024)
def is_in_project(folder: str, project: str) -> bool:
    """Whether a folder is the project, lies in it, or is its place in a linked worktree."""
    if globs.is_within(folder, project):
        return True
    exists = os.path.isabs(folder) and os.path.isdir(folder)
    return exists and globs.is_within(Project(folder).in_main_worktree(folder), project)


@dataclass(frozen=True)
class Query:
    """The filters of `hookfw log`. An empty one lets every record through."""

    hooks: Collection[str] = ()
    verdicts: Collection[str] = ()
    project: str = ""
    session: str = ""
    since: float | None = None
    until: float | None = None

    def matches(self, record: LogRecord) -> bool:
        if self.project and not is_in_project(str(record.get("project")), self.project):
            return False
        if not str(record.get("session")).startswith(self.session):
            return False
        return self._has_verdict(record) and self._has_hook(record) and self._is_in_time(record)

    def _has_verdict(self, record: LogRecord) -> bool:
        if record.get("verdict") == "session":  # shown only when asked for
            return "session" in self.verdicts
        return not self.verdicts or verdict_of(record) in self.verdicts

    def _has_hook(self, record: LogRecord) -> bool:
        if not self.hooks:
            return True
        names = [str(record.get("hook"))]
        if record.get("verdict") == "session":
            names = [one["hook"] for one in record.get("hooks", ())]
            names += [one["hook"] for one in record.get("weakenings", ())]
        ids = [name.partition("/")[2] for name in names]
        return globs.any_matches(self.hooks, names + ids)

    def _is_in_time(self, record: LogRecord) -> bool:
        moment = time_of(record)
        if moment is None or (self.since is not None and moment < self.since):
            return False
        return self.until is None or moment < self.until


def parse_duration(text: str) -> float | None:
    """Return the seconds in a span such as `2h` or `1h30m`, or None if the text is not one."""
    part = r"(\d{1,9}(?:\.\d+)?) ?([smhdw]) ?"
    if not re.fullmatch(f"(?:{part})+", text.strip()):
        return None
    return sum(float(number) * _SECONDS_IN[unit] for number, unit in re.findall(part, text))


def parse_time(text: str) -> float:
    """Parse an age such as `2h`, or an ISO date or time (local by default). Raises ValueError."""
    if (age := parse_duration(text)) is not None:
        return time.time() - age
    return datetime.fromisoformat(text.strip()).timestamp()


def with_aliases(patterns: tuple[str, ...]) -> tuple[str, ...]:
    """Add the other ids that the matching hooks have had, since old records carry those."""
    if not patterns:
        return ()
    names: set[str] = set()
    for plan in filter(None, [load_plan(MANAGED_PLAN_PATH), *project_plans().values()]):
        for hook in plan.hooks:
            if hook.aliases and globs.any_matches(patterns, hook.names):
                names.update(name for name in hook.names if "/" in name)
    return (*patterns, *names)


def is_agents(record: LogRecord) -> bool:
    """Whether an agent's event wrote the record, rather than a command of the user's."""
    return "session" in record and record.get("verdict") != "allow-granted"
