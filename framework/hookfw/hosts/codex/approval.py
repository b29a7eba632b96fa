"""Whether Codex has been told to run our entries. Its records are only read, never written."""

import hashlib
import json
import os
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from hookfw.base import files
from hookfw.base.errors import HookfwError, Place
from hookfw.base.json_types import JsonObject
from hookfw.base.worktree import find_worktree
from hookfw.hosts import SIZE_LIMIT
from hookfw.hosts.host import Host
from hookfw.hosts.settings.file import SettingsFile

HOW_TO_APPROVE = (
    "Start Codex in the project, trust the folder if it asks, enter /hooks and trust hookfw's "
    "entries. That is needed once: new hooks and `hookfw autoupdate` keep the approval."
)


def pending_step(host: Host, settings_path: str) -> HookfwError | None:
    user_file = host.settings_files("", "")["home"]
    path = settings_path if settings_path == user_file else _in_main_worktree(settings_path)
    if switch := _off_switch(_config_beside(path), _config_beside(user_file)):
        return switch
    hashes = dict(_hashes(host.open_settings(path)))
    if not hashes:
        message = "In a linked worktree, Codex reads the main worktree's file, which lacks hookfw."
        return HookfwError(message, Place(path), "Run `hookfw install` there too.")
    states = _table(_load(_config_beside(user_file)), "hooks", "state")
    states = {_resolved(key): _table(states, key) for key in states}
    for key, digest in hashes.items():
        state = states.get(_resolved(key), {})
        if state.get("trusted_hash") != digest or state.get("enabled") is False:
            message = "Codex skips hookfw's entries until you approve them."
            return HookfwError(message, Place(path), HOW_TO_APPROVE)
    return None


def _in_main_worktree(path: str) -> str:
    worktree = find_worktree(os.path.dirname(os.path.dirname(path)))
    return worktree.main_root + path.removeprefix(worktree.root) if worktree else path


def _off_switch(*configs: str) -> HookfwError | None:
    """The setting that turns hooks off, if any. The first config that mentions hooks decides."""
    for config in configs:
        features = _table(_load(config), "features")
        for name in ("hooks", "codex_hooks"):
            if features.get(name) is False:
                message = f"`features.{name} = false` turns off Codex's hooks, hookfw's among them."
                return HookfwError(message, Place(config), "Remove it.")
            if name in features:
                return None
    return None


def _hashes(file: SettingsFile) -> Iterator[tuple[str, str]]:
    """Codex knows an entry by its position, and approves the hash of its definition."""
    for event in file.entries():
        label = re.sub(r"\B([A-Z])", r"_\1", event).lower()
        for group_index, index in file.positions(event):
            group = file.value["hooks"][event][group_index]
            handler = {"async": False, "timeout": 600, **group["hooks"][index]}
            matcher = {"matcher": group["matcher"]} if "matcher" in group else {}
            identity = {"event_name": label, "hooks": [handler], **matcher}
            text = json.dumps(identity, sort_keys=True, separators=(",", ":"))
            key = f"{file.path}:{label}:{group_index}:{index}"
            yield key, f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"


def _resolved(key: str) -> str:
    return os.path.join(os.path.realpath(os.path.dirname(key)), os.path.basename(key))


def _config_beside(settings_path: str) -> str:
    return os.path.join(os.path.dirname(settings_path), "config.toml")


def _load(config: str) -> JsonObject:
    """Empty if the config cannot be read: Codex reports that itself."""
    try:
        return tomllib.loads(files.read_text(config, SIZE_LIMIT).removeprefix("\ufeff"))
    except (OSError, HookfwError, tomllib.TOMLDecodeError):
        return {}


def _table(table: Any, *keys: str) -> JsonObject:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table if isinstance(table, dict) else {}
