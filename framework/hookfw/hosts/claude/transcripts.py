"""Claude Code's transcripts: where they are, and the tool calls in them.

The format is not documented. A transcript is JSON Lines, and a tool call is a `tool_use` block
in an `assistant` line. A subagent has a file of its own, under its session's id.
"""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hookfw.base import fastjson
from hookfw.base.json_types import JsonObject, Payload
from hookfw.hosts.claude import FOLDER

LINE_LIMIT = 16 << 20
# Kinds of line that hold no tool call. Any other is counted, since it may be a new home for them.
OTHER_KINDS = frozenset(
    {
        *("user", "attachment", "system", "summary", "progress", "queue-operation", "mode"),
        *("api-request", "api-request-blob", "api-request-route", "api-request-shape"),
        *("atis-latch", "call-started", "cost-state", "last-prompt", "tools-used"),
        *("file-history-snapshot", "custom-title", "ai-title", "agent-name", "permission-mode"),
    }
)


@dataclass(frozen=True)
class Transcript:
    """A file, and what its first line with a folder says. Empty where there is no such line."""

    path: str
    session: str
    cwd: str
    began: str
    of_subagent: bool = False


@dataclass(slots=True)
class Call:
    """`key` is the same for a copy of the call, as in a forked session; None if that is unknown."""

    payload: Payload
    branch: str
    key: int | None


def transcripts_dir() -> str:
    return os.path.join(FOLDER.in_home(), "projects")


def files_in(path: str) -> list[str]:
    if not os.path.isdir(path):
        return [path]
    return sorted(str(file) for file in Path(path).rglob("*.jsonl") if file.is_file())


def describe(path: str) -> Transcript:
    began = ""
    for record, _ in _records(path, Counter()):
        began = began or _text(record, "timestamp")
        if cwd := _text(record, "cwd"):
            session = _text(record, "sessionId")
            return Transcript(path, session, cwd, began, record.get("isSidechain") is True)
    return Transcript(path, "", "", began)


def calls_in(transcript: Transcript, seen: Counter[str]) -> Iterator[Call]:
    """`seen` gets the `bytes` that were read, and the lines that are `damaged` or `unknown`."""
    for record, kind in _records(transcript.path, seen):
        if kind == "assistant":
            try:
                blocks = record["message"]["content"]
                blocks = [] if isinstance(blocks, str) else blocks
                calls = [_call(transcript, record, b) for b in blocks if b["type"] == "tool_use"]
            except (LookupError, TypeError):
                seen["damaged"] += 1
            else:
                yield from calls
        elif kind not in OTHER_KINDS:
            seen["unknown"] += 1


def _records(path: str, seen: Counter[str]) -> Iterator[tuple[JsonObject, str]]:
    with open(path, "rb", 1 << 16) as file:
        while line := file.readline(LINE_LIMIT):
            seen["bytes"] += len(line)
            try:
                record = fastjson.loads(line.decode().removeprefix("\ufeff"))
            except ValueError:
                seen["damaged"] += not line.isspace()
                while not line.endswith(b"\n") and (line := file.readline(1 << 20)):
                    seen["bytes"] += len(line)
                continue
            if isinstance(record, dict):
                yield record, _text(record, "type")
            else:
                seen["unknown"] += 1


def _call(transcript: Transcript, record: JsonObject, use: JsonObject) -> Call:
    """The call as PreToolUse would have had it."""
    cwd, tool_input = _text(record, "cwd") or transcript.cwd, {**use["input"]}
    if use["name"] in ("Read", "Write", "Edit") and (path := _text(tool_input, "file_path")):
        tool_input["file_path"] = os.path.normpath(os.path.join(cwd, os.path.expanduser(path)))
    payload: Payload = {
        "session_id": _text(record, "sessionId"),
        "transcript_path": transcript.path,
        "cwd": cwd,
        "hook_event_name": "PreToolUse",
        "tool_name": use["name"],
        "tool_input": tool_input,
        "tool_use_id": _text(use, "id"),
    }
    if agent := _text(record, "agentId"):
        payload["agent_id"] = agent
    branch, line_id = _text(record, "gitBranch"), _text(record, "uuid")
    key = hash((line_id, repr(use))) if line_id else None
    return Call(payload, "" if branch == "HEAD" else branch, key)


def _text(record: JsonObject, key: str) -> str:
    value = record.get(key)
    return value if isinstance(value, str) and "\0" not in value else ""
