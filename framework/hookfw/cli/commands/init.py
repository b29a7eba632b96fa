"""`hookfw init`: render a template, and overwrite nothing."""

import os
from pathlib import Path

import click

from hookfw.cli.render import output
from hookfw.model.project import CONFIG_NAMES, Project


def _pairs(ctx: click.Context, option: click.Parameter, items: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in item for item in items):
        raise click.BadParameter("write it as KEY=VALUE.")
    return dict(item.split("=", 1) for item in items)


@click.command("init")
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(file_okay=False))
@click.option(
    "--template",
    "name",
    default="project",
    metavar="NAME|PATH|URL",
    help="project (the default), hook-repo, or a cookiecutter template of your own.",
)
@click.option("--no-input", is_flag=True, help="Ask nothing, and take the defaults.")
@click.option(
    "--set", "given", multiple=True, metavar="KEY=VALUE", callback=_pairs, help="Give one answer."
)
@click.option("--install", "then_install", is_flag=True, help="Then run `hookfw install`.")
def command(
    folder: str | None, name: str, no_input: bool, given: dict[str, str], then_install: bool
) -> None:
    """Write a config, or start a hook repo. Files that exist are kept as they are.

    DIR defaults to the project's root, or for a hook repo to the current folder.
    """
    from hookfw.authoring.scaffold import hook_repo, project
    from hookfw.authoring.scaffold.questions import Interview, answer
    from hookfw.authoring.scaffold.rendering import render
    from hookfw.authoring.scaffold.template import find_template

    template = find_template(name)
    default_folder = os.getcwd() if name == "hook-repo" else Project(os.getcwd()).root
    target = Path(os.path.realpath(folder or default_folder))
    config = target / CONFIG_NAMES["project"]
    prepare = {"project": project.interview, "hook-repo": hook_repo.interview}.get(name)
    answers_would_be_lost = name == "project" and os.path.lexists(config)
    interview = prepare(target) if prepare else Interview()
    answers = answer(template, interview, given, ask=not (no_input or answers_would_be_lost))

    for path, written in render(template, answers, target).items():
        shown = output.short_path(str(path))
        output.say(f"Wrote {shown}" if written else f"Kept {shown}: it was there already.")
    if then_install:
        _install(config)
    elif name == "hook-repo":
        output.say("Next: `hookfw test` in that folder runs the hooks' examples.")
    elif config.exists():
        output.say("Next: `hookfw install` turns the hooks on.")


def _install(config: Path) -> None:
    if not config.exists():
        output.warn(f"Nothing was installed, as the template has no {config.name}.")
        return
    from hookfw.cli.installing import install

    install(Project(str(config.parent)), "project")
