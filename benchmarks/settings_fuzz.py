"""Fuzz the settings editor: `python benchmarks/settings_fuzz.py [SECONDS]`."""

import itertools
import random
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from hookfw.base.errors import HookfwError
from support.settings_files import check_round_trip, damaged, random_settings


def main(seconds: float) -> int:
    deadline = time.monotonic() + seconds
    refused = failed = slowest = 0
    with tempfile.TemporaryDirectory() as folder:
        for seed in itertools.takewhile(lambda _: time.monotonic() < deadline, itertools.count()):
            rng, started = random.Random(seed), time.process_time()
            text = damaged(rng, random_settings(rng)) if seed % 2 else random_settings(rng)
            try:
                check_round_trip(rng, Path(folder, "settings.json"), text)
            except Exception as error:
                if seed % 2 and isinstance(error, HookfwError):
                    refused += 1
                else:
                    failed += 1
                    print(f"seed {seed}: {error!r} on {text!r}")
            slowest = max(slowest, time.process_time() - started)
    print(f"{seed:,} files, {refused:,} refused, {failed} failed; slowest {slowest * 1e3:.0f} ms")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]) if sys.argv[1:] else 600))
