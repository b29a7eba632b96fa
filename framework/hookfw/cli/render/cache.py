"""What `gc` and `clean` removed."""

from dataclasses import asdict

from hookfw.cli.render import output
from hookfw.store.cache import Removed


def show_removed(removed: Removed, as_json: bool) -> None:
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
