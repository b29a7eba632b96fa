"""Time and memory of `hookfw replay` with the guards that `hookfw init` turns on.

    python benchmarks/replay.py [--calls N] [--corpus commands.jsonl]

Each call has the lines that Claude Code writes for one: the call, a request and a result. With no
corpus the commands are generated, and are longer and more deeply nested than people's.
"""

import argparse
import itertools
import json
import random
import tempfile
import uuid
from pathlib import Path

from measure import Case, target
from shell_corpus import generate, read_corpus
from workbench import Workbench

ROOT = Path(__file__).parents[1]
CALLS_PER_SESSION = 500
RESULT_CHARACTERS = 1_000
MIXES = {
    "only Bash": {"Bash": 1},
    "half Bash, half Read, Edit and Write": {"Bash": 50, "Read": 30, "Edit": 15, "Write": 5},
}


def recorded_lines() -> tuple[dict, dict]:
    """A call and its result, as the real client wrote them."""
    with min((ROOT / "tests/transcripts").glob("*.jsonl")).open() as file:
        records = [json.loads(line) for line in file]
    call = next(record for record in records if record["type"] == "assistant")
    return call, next(record for record in records if "toolUseResult" in record)


class Sessions:
    def __init__(self, project: Path, commands: list[str]) -> None:
        self.project, self.commands = project, commands
        self.rng = random.Random(0)
        self.serial = itertools.count()  # replay judges equal calls once, so none are equal
        self.code = [file.read_text() for file in sorted((ROOT / "framework").rglob("*.py"))]
        self.call, self.result = recorded_lines()

    def write(self, folder: Path, calls: int, mix: dict[str, int]) -> None:
        folder.mkdir()
        tools = self.rng.choices(list(mix), list(mix.values()), k=calls)
        for start in range(0, calls, CALLS_PER_SESSION):
            records = [r for t in tools[start : start + CALLS_PER_SESSION] for r in self.lines(t)]
            (folder / f"{start}.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records))

    def lines(self, tool: str) -> list[dict]:
        use = {"type": "tool_use", "id": "toolu_1", "name": tool, "input": self.input(tool)}
        place = {"cwd": str(self.project), "gitBranch": "work", "uuid": str(uuid.uuid4())}
        text = self.rng.choice(self.code)[:RESULT_CHARACTERS]
        block = {"type": "tool_result", "tool_use_id": use["id"], "content": text}
        shown = {"role": "user", "content": [block]}
        return [
            {"type": "api-request", "request": "x" * 1_300},
            {**self.call, **place, "message": {**self.call["message"], "content": [use]}},
            {**self.result, **place, "message": shown, "toolUseResult": {"stdout": text}},
        ]

    def input(self, tool: str) -> dict:
        if tool == "Bash":
            return {"command": self.rng.choice(self.commands), "timeout": next(self.serial)}
        code = self.rng.choice(self.code)
        text = {
            "Edit": {"old_string": code[:200], "new_string": code[-400:]},
            "Write": {"content": code},
        }
        path = self.project / f"src/module_{next(self.serial)}.py"
        return {"file_path": str(path), **text.get(tool, {})}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=100_000)
    parser.add_argument("--corpus", help='JSON Lines of {"command": ...}')
    options = parser.parse_args()
    rng = random.Random(0)
    commands = read_corpus(options.corpus) if options.corpus else []
    commands = commands or [generate(rng, depth=1) for _ in range(10_000)]
    with tempfile.TemporaryDirectory() as scratch:
        bench = Workbench(scratch)
        project = bench.repo("project", {"README.md": ""})
        bench.run(project, "hookfw", "init", "--no-input", "--install")
        for name, mix in MIXES.items():
            folder = bench.folder / name
            Sessions(project, commands).write(folder, options.calls, mix)
            case = Case(name, ["hookfw", "replay", str(folder)], project, bench.env)
            case.run()
            size = sum(file.stat().st_size for file in folder.iterdir()) >> 20
            print(f"{name}: {options.calls:,} calls in {size} MB")
            print(f"  {case.cpu_seconds[0]:.1f} s of CPU time")
            target("seconds for 100,000 calls", case.seconds[0] * 100_000 / options.calls, 15)
            target("peak MB", case.peak_megabytes(), 200)


if __name__ == "__main__":
    main()
