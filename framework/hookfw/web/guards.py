"""Which hooks are in force in each project, as the latest session of each agent found them."""

from hookfw.base.json_types import JsonObject, LogRecord
from hookfw.model.hook import today
from hookfw.web.commands import command_in
from hookfw.web.rows import shown

_HOOK_FIELDS = ("hook", "source", "rev", "commit", "scope", "mode")
_WEAKENING_FIELDS = ("hook", "kind", "cause", "remedy", "scope", "until")
_NO_SESSION: tuple[float, LogRecord] = (0, {})


class Guards:
    def __init__(self) -> None:
        # By project, then by host.
        self._latest: dict[str, dict[str, tuple[float, LogRecord]]] = {}

    def note_project(self, folder: str) -> None:
        if folder:
            self._latest.setdefault(folder, {})

    def note_session(self, moment: float, record: LogRecord) -> None:
        if folder := str(record.get("project") or ""):
            self._latest.setdefault(folder, {})[str(record.get("host") or "")] = moment, record

    def projects(self) -> list[str]:
        return sorted(set(map(shown, self._latest)))

    def report(self, project: str) -> list[JsonObject]:
        """The most recent first. A project with no session in the log has no `time`."""
        found = [
            _describe(folder, *session)
            for folder, by_host in self._latest.items()
            if project in ("", shown(folder))
            for session in list(by_host.values()) or [_NO_SESSION]
        ]
        return sorted(found, key=lambda one: -one["time"])


def _describe(folder: str, moment: float, record: LogRecord) -> JsonObject:
    problems = [shown(str(problem)) for problem in _list(record.get("problems"))]
    return {
        "project": shown(folder),
        "host": shown(str(record.get("host") or "")),
        "time": moment,
        "hooks": [
            {**_texts(hook, _HOOK_FIELDS), "required": bool(hook.get("required"))}
            for hook in _list(record.get("hooks"))
            if isinstance(hook, dict)
        ],
        "weakenings": [
            _weakening(folder, one)
            for one in _list(record.get("weakenings"))
            if isinstance(one, dict)
        ],
        "problems": problems,
        "command": command_in(folder, "doctor" if problems or not moment else "list"),
    }


def _weakening(folder: str, record: JsonObject) -> JsonObject:
    fields = _texts(record, _WEAKENING_FIELDS)
    named = (name for name in ("install", "doctor") if f"`hookfw {name}`" in fields["remedy"])
    return {
        **fields,
        "ended": fields["kind"] == "waived" and "" < fields["until"] < today(),
        "command": next((command_in(folder, name) for name in named), ""),
    }


def _texts(record: JsonObject, names: tuple[str, ...]) -> dict[str, str]:
    return {name: shown(str(record.get(name) or "")) for name in names}


def _list(value: object) -> list[object]:
    return value if isinstance(value, list) else []
