"""`hookfw test`."""

import os

import click

from hookfw.authoring.validation import is_manifest, manifest_in
from hookfw.base.errors import HookfwError, Place
from hookfw.cli import options
from hookfw.cli.render.examples import report_problems, run_examples
from hookfw.compile.defined_hooks import Offer, folder_offer, local_offer
from hookfw.config.manifest import MANIFEST_NAME, load_manifest, load_manifest_file
from hookfw.model.project import CONFIG_NAMES, Project


@click.command("test")
@click.argument("path", required=False)
@options.as_json
def command(path: str | None, as_json: bool) -> None:
    """Run the hooks' examples, and compare each verdict with the one expected.

    PATH is a manifest, a config with local hooks, or a folder that holds them. The default is
    the nearest such folder in this repository. The hooks run; the examples' commands do not.
    """
    offers = _offers_at(os.path.abspath(path) if path else _nearest_folder())
    report_problems(offers)
    if not run_examples(offers, as_json):
        raise SystemExit(1)


def _nearest_folder() -> str:
    folder = os.getcwd()
    top = Project(folder).root
    while folder != top and not manifest_in(folder):
        folder = os.path.dirname(folder)
    return folder


def _offers_at(path: str) -> list[Offer]:
    if not os.path.isdir(path):
        if not is_manifest(path):
            return [local_offer(path)]
        return [folder_offer(load_manifest_file(path), os.path.dirname(path))]
    configs = [os.path.join(path, name) for name in CONFIG_NAMES.values()]
    offers = [folder_offer(load_manifest(path), path)] if manifest_in(path) else []
    offers += [local_offer(config) for config in configs if os.path.lexists(config)]
    if not offers:
        hint = "`hookfw init --template hook-repo` starts a hook repo."
        raise HookfwError(f"There is no {MANIFEST_NAME} or config here.", Place(path), hint)
    return offers
