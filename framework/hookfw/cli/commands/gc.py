"""`hookfw gc`"""

from dataclasses import asdict

import click

from hookfw.cli import options
from hookfw.cli.render import output
from hookfw.store import cache


@click.command()
@options.as_json
def command(as_json: bool) -> None:
    """Delete the cached sources and environments that no project uses."""
    from hookfw.store.usage import in_use

    report(cache.collect(*in_use()), as_json)


def report(removed: cache.Removed, as_json: bool) -> None:
    counts = {
        "source": removed.sources,
        "environment": removed.environments,
        "unfinished download": removed.leftovers,
    }
    parts = [output.count(number, noun) for noun, number in counts.items() if number]
    if as_json:
        output.print_json(asdict(removed))
    elif parts:
        output.say(f"Removed {', '.join(parts)} ({removed.size / 1e6:.1f} MB).")
    else:
        output.say("Nothing to remove.")
