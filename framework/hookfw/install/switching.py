"""What `add`, `enable` and `disable` share: finding a hook by name, and saving the edit."""

import os
import sys
from dataclasses import dataclass, replace

from hookfw.base.errors import HookfwError, Place, did_you_mean
from hookfw.base.files import write_text
from hookfw.cli.render import output
from hookfw.cli.render.progress import fetch_progress
from hookfw.compile.origins import Origin, Permissions, load_origins
from hookfw.compile.scopes import Scope, load_scope
from hookfw.config.edit import switch_hook
from hookfw.config.model import Config, Source
from hookfw.config.repos import rebased
from hookfw.config.urls import public_url
from hookfw.config.yaml.document import read_file_if_any
from hookfw.model.plan import load_plan
from hookfw.model.project import SCOPES, Project

# The built-ins are on offer even where no config lists them.
_ALWAYS_THERE = Scope("", Config("", [Source("builtin", Place("builtin"), [])]), {})


@dataclass(frozen=True)
class Mention:
    """What one scope says of a hook: on, off, or (None) only that its source has it."""

    origin: Origin
    id: str
    enabled: bool | None

    @property
    def name(self) -> str:
        return f"{self.origin.name}/{self.id}"

    @property
    def scope(self) -> str:
        return self.origin.scope.name


def find_hook(project: Project, name: str) -> list[Mention]:
    """Every mention of the hook that `name` means. A hook in use wins over one on offer."""
    mentions = _mentions(project)
    named = [mention for mention in mentions if name in (mention.id, mention.name)]
    if not named and _is_custom(project, name):
        hint = "Edit the `custom_hooks` file, or set HOOKFW_SKIP for one session."
        raise HookfwError("A custom hook is on for as long as it is in its file.", hint=hint)
    if not named:
        known = [mention.name if "/" in name else mention.id for mention in mentions]
        hint = did_you_mean(name, known) or "See `hookfw list --available`."
        raise HookfwError(f"There is no hook `{name}`.", hint=hint)
    likely = [mention for mention in named if mention.enabled is not None] or named
    meant = sorted({mention.name for mention in likely})
    if len(meant) > 1:
        message = f"More than one source has a hook `{name}`."
        raise HookfwError(message, hint=f"Say which: {', '.join(meant)}.")
    return [mention for mention in named if mention.name == meant[0]]


def switch(project: Project, scope: str, hook: Mention, enabled: bool) -> bool:
    """Turn a hook on or off in a scope's config, and say whether that changed it."""
    path = project.config_path(scope)
    repo = repo_for(project, scope, hook.origin.source.repo, hook.origin.scope.folder)
    # A token from a personal config must not reach the committed one.
    source = replace(hook.origin.source, repo=public_url(repo) if scope == "project" else repo)
    text = read_file_if_any(path)
    changed = switch_hook(text, path, source, hook.id, enabled)
    if changed != text:
        write_text(path, changed)
        state = "on" if enabled else "off"
        output.say(f"Turned {hook.name} {state} in {output.short_path(path)}.")
    return changed != text


def repo_for(project: Project, scope: str, repo: str, folder: str) -> str:
    """A `repo` that is relative to `folder`, as a scope's config should spell it."""
    return rebased(
        repo, folder, None if scope == "user" else os.path.dirname(project.config_path(scope))
    )


def fetch_origins(project: Project, scopes: list[Scope]) -> list[Origin]:
    with fetch_progress() as progress:
        allowed = Permissions(interactive=sys.stdin.isatty(), progress=progress)
        return load_origins(project, scopes, allowed)


def _is_custom(project: Project, name: str) -> bool:
    plan = load_plan(project.plan_path)
    in_force = [hook.name for hook in plan.hooks] if plan else []
    return name.startswith("custom/") or f"custom/{name}" in in_force


def _mentions(project: Project) -> list[Mention]:
    scopes = [load_scope(project, name) for name in SCOPES]
    origins = fetch_origins(project, [*scopes, _ALWAYS_THERE])
    mentions = []
    for origin in origins:
        if origin.problem:  # which must not keep anyone from turning its hooks off
            output.warn(origin.problem)
        items = [
            one.source for one in origins if one.scope is origin.scope and one.key == origin.key
        ]
        takes_all = any(item.hooks is None for item in items)
        offered = origin.manifest.hooks if origin.manifest else ()
        states: dict[str, bool | None] = dict.fromkeys(offered, takes_all or None)
        states |= {use.id: use.enabled for item in items for use in item.hooks or []}
        mentions += [Mention(origin, hook_id, enabled) for hook_id, enabled in states.items()]
    return mentions
