"""What keep-copies adds to a shell call, in repositories of 1,000 and 100,000 files.

Each event goes through the command in the settings file, with and without the hook. The
targets compare processor time.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from measure import Case, interleave, target
from workbench import Workbench, bash

CONFIG = "repos:\n  - repo: builtin\n    hooks: [{id: block-sudo}, {id: keep-copies}]\n"
WITHOUT = {"HOOKFW_SKIP": "keep-copies"}


def write_files(root: Path, folder: str, count: int, text: str) -> None:
    for number in range(count):
        path = root / f"{folder}{number // 100}/module{number}.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"{text} = {number}\n" * 20)


def fill(bench: Workbench, project: Path, files: int) -> None:
    write_files(project, "package", files, "committed")
    time.sleep(1)  # git reads a file anew for as long as it is no older than the index
    bench.run(project, "git", "config", "gc.auto", "0")
    bench.repo(project.name, {}, "v2.0.0")
    write_files(project, "package", 20, "edited")
    write_files(project, "new", 20, "untracked")


def measure(bench: Workbench, files: int, rounds: int) -> None:
    project = bench.installed(f"files-{files}", CONFIG)
    fill(bench, project, files)

    def pair(name: str, command: str, event: str) -> tuple[Case, Case]:
        fields = {**bash(command), "hook_event_name": event, "tool_use_id": name[:4]}
        on, off = (bench.event(f"{name}{label}", project, fields) for label in ("", ", hook off"))
        off.env |= WITHOUT
        return on, off

    python = Case(
        "python -I -S -c pass", [sys.executable, "-I", "-S", "-c", "pass"], project, bench.env
    )
    status = Case("git status", ["git", "--no-optional-locks", "status"], project, bench.env)
    reading = pair("read-only call", "ls -l", "PreToolUse")
    before = pair("make, before", "make", "PreToolUse")
    after = pair("make, after", "make", "PostToolUse")
    after[0].before = pair("make", "make", "PreToolUse")[0].run
    print(f"\n{files:,} files, 20 edited and 20 untracked")
    interleave([python, status, *reading, *before, *after], rounds)
    target("read-only call, in Python starts", added(*reading) / cpu(python), 0.1)
    for on, off in (before, after):
        beyond = (added(on, off) - cpu(status)) / cpu(python)
        target(f"{on.name}: Python starts beyond one git status", beyond, 0.5)


def added(on: Case, off: Case) -> float:
    return cpu(on) - cpu(off)


def cpu(case: Case) -> float:
    return statistics.median(case.cpu_seconds)


def measure_memory(bench: Workbench) -> None:
    config = CONFIG.replace("keep-copies", "keep-copies, params: {max_file_mb: 500}")
    project = bench.installed("large", config)
    case = bench.event("make", project, bash("make"))
    case.run()
    for megabytes in (1, 300):
        with (project / "large.bin").open("wb") as file:
            file.truncate(megabytes << 20)
        print(f"peak while copying {megabytes} MB: {case.peak_megabytes():.1f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        workbench = Workbench(scratch)
        for size in map(int, sys.argv[1:] or (1_000, 100_000)):
            measure(workbench, size, 60 if size < 50_000 else 20)
        measure_memory(workbench)
