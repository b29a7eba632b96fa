"""A settings file that has a `version`, and lists each event's handlers without groups."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hookfw.base.json_types import JsonObject
from hookfw.hosts.settings.file import SettingsFile, objects_in

if TYPE_CHECKING:
    from hookfw.hosts.host import Entries, Host


class FlatSettingsFile(SettingsFile):
    """Callers still see each handler in a group, with its command under `command`."""

    def __init__(
        self, host: Host, path: str, found: dict[str, str] | None, command_key: str = "command"
    ) -> None:
        super().__init__(host, path, found)
        self._command_key = command_key

    def entries(self) -> Entries:
        return {
            event: [
                {"hooks": [_renamed(handlers[at], self._command_key, "command")]} for at in ours
            ]
            for event, handlers in self.value.get("hooks", {}).items()
            if (ours := [at for at, _ in self.positions(event)])
        }

    def positions(self, event: str) -> list[tuple[int, int]]:
        commands = (*self.host.own_commands, self.host.managed_command)
        handlers = objects_in(self.value.get("hooks", {}).get(event))
        return [(at, 0) for at, handler in handlers if handler.get(self._command_key) in commands]

    def set_entries(self, wanted: Entries) -> None:
        had_entries = bool(self.entries())
        if wanted and "version" not in self.value:
            self._append((), 1, "version")
            self.found["version"] = ""
        super().set_entries(wanted)
        if not had_entries or wanted or "version" not in self.value:
            return
        is_alone = list(self.value) == ["version"]
        if is_alone and not self.found and self.path.endswith("/hookfw.json"):
            self.found.update(file="", version="")  # another clone has the receipt for making it
        if "version" in self.found and not (self.value.get("hooks") and "file" in self.found):
            self._remove("version")
            self._tidy()

    def _set_groups(self, event: str, groups: list[JsonObject]) -> None:
        handlers = [_renamed(group["hooks"][0], "command", self._command_key) for group in groups]
        super()._set_groups(event, handlers)

    def _is_shared(self, event: str, group: int) -> bool:
        return False


def _renamed(handler: JsonObject, old: str, new: str) -> JsonObject:
    return {new if key == old else key: value for key, value in handler.items()}
