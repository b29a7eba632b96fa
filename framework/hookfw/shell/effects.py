"""A shell call's effects: those from packs, and those that follow from how commands combine."""

from __future__ import annotations

from hookfw.programs.effects import HERE, SENDS, Effect, Write, revelations
from hookfw.programs.matching import other_effects_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hookfw.programs.command import Command

_DISK_NAMES = "sd hd vd xvd nvme mmcblk disk rdisk md dm- mapper/ loop"
_DISKS = tuple(f"/dev/{name}" for name in _DISK_NAMES.split())
_MOST_RECEIVERS = 4
_JSON_OUTLINES = ("keys", "keys[]", "keys_unsorted", "length", "type", "empty")


def effects_of(steps: Sequence[Command]) -> list[Effect]:
    starters = {command.parent for command in steps}
    shown: set[Command] | None = None
    all_effects = []
    for command in steps:
        effects = _runs(command, command in starters)
        effects += [*command.redirections, *command.file_effects, *other_effects_of(command)]
        if not effects:
            continue
        if any(effect.kind in ("reads", "reveals") for effect in effects):
            shown = _shown(steps) if shown is None else shown
            effects = _as_shown(effects, command, _reaches_model(command, shown))
        all_effects += effects
        for effect in effects:
            if isinstance(effect, Write):
                all_effects += _losses(effect, command)
    if any(effect.how == SENDS for effect in all_effects):
        from hookfw.shell.uploads import follow_uploads

        all_effects += follow_uploads(steps)
    return all_effects


def _runs(command: Command, has_started_any: bool) -> list[Effect]:
    effects = []
    if command.launches or has_started_any:
        launches = command.launches
        target = " ".join(filter(None, (one.destination or one.file for one in launches[:1])))
        place = next(filter(None, (one.place for one in launches)), "")
        effects.append(Effect("runs", command, place, target))
    for source in command.code_from:
        if source.pack.fetches is not None:
            what = "saved download" if source.writes else "download"
            download = " ".join([source.program, *source.argv[1:]])
            effects.append(Effect("runs", command, what, download))
    if command.parent and command.parent.argv == command.argv:
        effects.append(Effect("runs", command, "itself", command.program))
    return effects


def _losses(write: Write, command: Command) -> list[Effect]:
    """Return what a write destroys that is no file of this machine."""
    if write.path.startswith(_DISKS) and not command.has("--help", "--version"):
        loss = f"overwrites the disk {write.path}"
        return [Effect("destroys", command, "disk", write.path, loss)]
    if command.place == HERE:
        return []
    from hookfw.programs.elsewhere import loss_elsewhere

    return loss_elsewhere(write, command)


def _as_shown(effects: list[Effect], command: Command, reaches_model: bool) -> list[Effect]:
    """Mark the reads that the model sees. A secret is revealed only if it does."""
    if not reaches_model:
        return [effect for effect in effects if effect.kind != "reveals"]
    if _prints_input(command):
        for effect in effects:
            effect.is_shown = effect.kind == "reads" and effect.what == "file"
    return effects + revelations(effects)


def _prints_input(command: Command) -> bool:
    if command.pack.name in ("jq", "yq") and command.operands:
        return command.operands[0].rpartition("|")[2].strip() not in _JSON_OUTLINES
    return command.prints_input


def _reaches_model(command: Command, shown: set[Command]) -> bool:
    return command.may_show and command in shown and shown.issuperset(command.carriers)


def _passes_on(receiver: Command, sender: Command, shown: set[Command]) -> bool:
    """Whether the receiver shows its input. The carriers that both share are yet to be judged."""
    own_carriers = receiver.carriers[len(sender.carriers) :]
    return (
        receiver.may_show
        and shown.issuperset((receiver, *own_carriers))
        and _prints_input(receiver)
    )


def _shown(commands: Sequence[Command]) -> set[Command]:
    """Return those whose output is shown, at once or through the commands that it goes to.

    This goes backwards, so that all who take a command's output are known when its turn comes.
    """
    shown: set[Command] = set()
    receivers: dict[Command, list[Command]] = {}
    for command in reversed(commands):
        nearest = receivers.get(command, [])[-_MOST_RECEIVERS:]
        is_passed_on = any(_passes_on(receiver, command, shown) for receiver in nearest)
        if is_passed_on or not (nearest or command.is_captured):
            shown.add(command)
        for sender in set(command.input_from):
            receivers.setdefault(sender, []).append(command)
    return shown
