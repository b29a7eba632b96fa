"""The calls that `hookfw allow` let through, and the denied ones that it still could."""

from hookfw.base.json_types import JsonObject
from hookfw.decisions import denials
from hookfw.web.commands import command, command_in
from hookfw.web.rows import Decision

CALLS_SHOWN = 50


def with_allow_commands(decisions: list[Decision]) -> list[JsonObject]:
    """Their rows. `allow` has the command that lets the call through once, where one would."""
    rows = [{**decision.as_row(), "allow": ""} for decision in decisions]
    if any(row["code"] for row in rows):
        passable = {
            (denial["code"], denial["call"].get("project"))
            for denial in denials.recent()
            if not any(denier["owner"] for denier in denial["deniers"])
        }
        for decision, row in zip(decisions, rows, strict=True):
            if (row["code"], decision.folder) in passable:
                row["allow"] = command_in(decision.folder, "allow", row["code"])
    return rows


def allowed_once(decisions: list[Decision]) -> JsonObject:
    """Each call once, though the log has a record for each hook that stood aside."""
    calls: dict[tuple[float, str], list[Decision]] = {}
    for decision in decisions:
        calls.setdefault((decision.time, decision.as_row()["code"]), []).append(decision)
    latest = list(calls.values())[:CALLS_SHOWN]
    rows = with_allow_commands([records[0] for records in latest])
    for records, row in zip(latest, rows, strict=True):
        row["hooks"] = [record.hook for record in reversed(records)]
        session = ("--session", row["session"]) if row["session"] else ()
        row["command"] = command("log", "--project", records[0].folder, *session)
    return {"count": len(calls), "calls": rows}
