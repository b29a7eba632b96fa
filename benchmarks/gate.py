"""Time the workflow hooks through the command in the settings file, in a scratch HOME.

require-gate must judge a commit in 50,000 files in under 1 s. forward-events may delay a call by
at most 100 ms, whatever its receiver does. Exits 1 if a median misses its limit.
"""

import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FILES = 50_000
GATE_LIMIT, FORWARD_LIMIT = 1.0, 0.1


class Project:
    def __init__(self, path, hook, **params):
        self.path = path
        path.mkdir()
        uses = [{"id": "block-sudo"}, *([{"id": hook, "params": params}] if hook else [])]
        config = {"repos": [{"repo": "builtin", "hooks": uses}]}
        (path / ".hookfw.yaml").write_text(json.dumps(config))
        self.git("init")
        self.hookfw("install")
        settings = json.loads((path / ".claude/settings.json").read_text())
        self.entry = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]

    def run(self, *argv, feed=""):
        options = {"cwd": self.path, "input": feed, "text": True, "capture_output": True}
        return subprocess.run(argv, check=True, **options).stdout

    def git(self, *args):
        self.run("git", "-c", "user.name=a", "-c", "user.email=a@b", "-c", "gc.auto=0", *args)

    def hookfw(self, *args):
        self.run(sys.executable, "-m", "hookfw", *args)

    def seconds_to_allow(self, command):
        event = {"hook_event_name": "PreToolUse", "cwd": str(self.path), "tool_name": "Bash"}
        feed = json.dumps({**event, "tool_input": {"command": command}})
        start = time.perf_counter()
        reply = self.run("/bin/sh", "-c", self.entry, feed=feed)
        assert not reply, reply
        return time.perf_counter() - start


def write_files(root, count, edition):
    for number in range(count):
        path = root / f"package{number // 100}/module{number}.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"value = {number}, {edition}\n" * 50)


def time_gate(folder):
    project = Project(folder / "large", "require-gate", commands=["true"])
    write_files(project.path, FILES, 0)
    project.git("add", "-A")
    project.git("commit", "-m", "Files")
    for edited in (10, 1_000):
        write_files(project.path, edited, edited)
        project.hookfw("gate")
        rounds = [project.seconds_to_allow("git add -A && git commit -m x") for _ in range(9)]
        yield f"require-gate, {edited:,} of {FILES:,} files edited", rounds, GATE_LIMIT


def time_forwarding(folder):
    with socket.socket() as down, socket.create_server(("127.0.0.1", 0)) as hung:
        down.bind(("127.0.0.1", 0))
        without = Project(folder / "without", None)
        for name, receiver in {"down": down, "hung": hung}.items():
            url = f"http://127.0.0.1:{receiver.getsockname()[1]}/"
            project = Project(folder / name, "forward-events", url=url)
            delays = []
            for _ in range(21):
                usual = without.seconds_to_allow("ls")
                delays.append(project.seconds_to_allow("ls") - usual)
                time.sleep(0.2)  # so that the sender's work is not counted in the next round
            yield f"forward-events' delay, receiver {name}", delays, FORWARD_LIMIT


def main():
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(HOME=folder, PATH=path)
        for timer in (time_gate, time_forwarding):
            for name, rounds, limit in timer(Path(folder)):
                median = statistics.median(rounds)
                missed |= median > limit
                figures = f"median {median * 1000:4.0f} ms, worst {max(rounds) * 1000:4.0f} ms"
                print(f"{name:46}{figures}, limit {limit * 1000:4.0f} ms", flush=True)
    return missed


if __name__ == "__main__":
    sys.exit(main())
