"""CI does not run the benchmarks, so a renamed module would break them unseen."""

import sys
from pathlib import Path

from support.scratch import run

FOLDER = Path(__file__).parents[1] / "benchmarks"


def test_every_benchmark_can_be_imported():
    names = ", ".join(path.stem for path in FOLDER.glob("*.py"))
    done = run([sys.executable, "-c", f"import {names}"], FOLDER)
    assert done.code == 0, done.err
