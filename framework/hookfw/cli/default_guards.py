"""Saying so when a command's edit ends the Claude Code plugin's default guards."""

from collections.abc import Iterator
from contextlib import contextmanager

from hookfw.cli.render import output
from hookfw.compile.scopes import load_scope
from hookfw.diagnosis.own_plugin import default_guards
from hookfw.model.project import Project
from hookfw.model.scopes import DEFAULT_SCOPE, ScopeName


@contextmanager
def minding_defaults(project: Project, scope: ScopeName) -> Iterator[None]:
    """Around an edit that may write a scope's first config."""
    lost = default_guards(project, scope)
    yield
    for source in load_scope(project, scope).config.sources if lost else ():
        if source.repo == "builtin":
            kept = lost if source.hooks is None else [use.id for use in source.hooks]
            lost = [guard for guard in lost if guard not in kept]
    if lost:
        flag = "" if scope == DEFAULT_SCOPE else f" --scope {scope}"
        output.warn(
            f"The new config takes the place of the plugin's default guards, so {len(lost)} of "
            f"them go off. To keep them, run `hookfw add builtin{flag} {' '.join(lost)}`."
        )
