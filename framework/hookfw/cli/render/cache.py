"""What `gc` and `clean` removed."""

from dataclasses import asdict

from hookfw.cli.render import output
from hookfw.store.cache import Removed


def show_removed(
    removed: Removed, as_json: bool, copies: tuple[int, int] = (0, 0), plans: int = 0
) -> None:
    """`copies` is the number and the size of the expired copies of files."""
    size = removed.size + copies[1]
    counts = {
        "source": removed.sources,
        "environment": removed.environments,
        "unfinished download": removed.leftovers,
        "kept file": copies[0],
        "plan": plans,
    }
    parts = [output.count(number, noun) for noun, number in counts.items() if number]
    if as_json:
        output.print_json({**asdict(removed), "size": size, "copies": copies[0]})
    elif parts:
        output.say(f"Removed {', '.join(parts)} ({size / 1e6:.1f} MB).")
    else:
        output.say("Nothing to remove.")
