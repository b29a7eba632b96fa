"""What reading a script adds to a call, in bare Python starts."""

import json
import sys
import tempfile

from measure import Case, interleave, target
from workbench import ALL_GUARDS, Workbench, bash

SCRIPTS = {f"task{n}": f"node tools/task{n}.js --quiet" for n in range(30)}
SCRIPTS |= {"pretest": "eslint . && tsc --noEmit", "test": "vitest run --coverage"}
FILES = {
    "package.json": json.dumps({"name": "shop", "scripts": SCRIPTS}, indent=2),
    "Makefile": "PY = python3\nlint:\n\truff check .\ntest: lint\n\t$(PY) -m pytest -q\n",
}
CALLS = ("vitest run", "npm test", "make test", "python3 -c \"print(open('a').read())\"")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        bench = Workbench(folder)
        bench.repo("shop", FILES, "v0")
        project = bench.installed("shop", ALL_GUARDS)
        floor = Case("bare Python", [sys.executable, "-I", "-S", "-c", "pass"], project, {})
        plain, npm, *others = (bench.event(call, project, bash(call)) for call in CALLS)
        interleave([floor, plain, npm, *others], 100)
        target("reading npm test's scripts", (npm.median - plain.median) / floor.median, 0.2)


if __name__ == "__main__":
    main()
