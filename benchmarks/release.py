"""This hookfw beside the first release (c752691), on ordinary calls and on heavy ones.

The argument is the `hookfw` program of that release, installed for the same Python.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from indirect import FILES
from measure import Case, interleave, target
from sizes import output, write
from workbench import GUARDS, Workbench, bash

HOOKS = {f"hook{n}.py": "def check(ctx):\n    pass\n" for n in range(100)}
# A name, the project, the event, the rounds, and the most that it may take of the release's time.
CASES = (
    ("git status", "guards", bash("git status"), 60, 1),
    ("pytest", "guards", bash("pytest"), 60, 1),
    ("100 Python hooks", "hooks", bash("pytest"), 9, 1 / 3),
    ("a 10 MB Write", "guards", write(10**7), 3, 0.5),
    ("10 MB of output", "guards", output(10**7), 3, 0.5),
)


def guards_of(program: Path) -> list[str]:
    script = "from hookfw.config.manifest import builtin_manifest as m; print(*m().hooks)"
    known = subprocess.check_output([program.with_name("python"), "-c", script], text=True)
    return [name for name in GUARDS if name in known.split()]


def cases(folder: str, program: Path, label: str) -> list[Case]:
    bench = Workbench(tempfile.mkdtemp(dir=folder))
    bench.env["PATH"] = f"{program.parent}{os.pathsep}{bench.env['PATH']}"
    guards = ", ".join(f"{{id: {name}}}" for name in guards_of(program))
    hooks = ", ".join(f"{{id: {f[:-3]}, language: python, entry: '{f}:check'}}" for f in HOOKS)
    bench.repo("guards", FILES, "v0")
    bench.repo("hooks", HOOKS, "v0")
    projects = {
        "guards": bench.installed("guards", f"repos: [{{repo: builtin, hooks: [{guards}]}}]\n"),
        "hooks": bench.installed("hooks", f"repos: [{{repo: local, hooks: [{hooks}]}}]\n"),
    }
    return [bench.event(f"{name}, {label}", projects[key], sent) for name, key, sent, *_ in CASES]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        before = cases(folder, Path(sys.argv[1]).absolute(), "the release")
        now = cases(folder, Path(sys.executable).with_name("hookfw"), "now")
        for old, new, (name, *_, rounds, limit) in zip(before, now, CASES, strict=True):
            interleave([old, new], rounds)
            target(f"{name}, over the release", new.median / old.median, round(limit, 2))


if __name__ == "__main__":
    main()
