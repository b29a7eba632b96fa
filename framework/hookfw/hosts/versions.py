"""What an entry may use that older releases of a host pass over without a word."""

from dataclasses import dataclass

from hookfw.base.json_types import JsonObject

Version = tuple[int, ...]


@dataclass(frozen=True)
class Feature:
    """`name` is an event, or a key of a handler. `since` is the oldest release seen to have it."""

    name: str
    since: Version
    loss: str


FEATURES = {
    "claude": (
        Feature("onFailure", (2, 1, 300), "a call runs if hookfw crashes or times out"),
        Feature("PreSkillShellCommand", (2, 1, 358), "a skill's inline commands are not judged"),
    ),
}


def features_in(host_name: str, entries: dict[str, list[JsonObject]]) -> list[Feature]:
    handlers = [one for groups in entries.values() for group in groups for one in group["hooks"]]
    used = {*entries, *(key for handler in handlers for key in handler)}
    return [feature for feature in FEATURES.get(host_name, ()) if feature.name in used]
