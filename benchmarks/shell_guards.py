"""Run the default guards over a corpus: print each denial, to be read, and the time per call.

python benchmarks/shell_guards.py CORPUS.jsonl
"""

import importlib
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from shell_corpus import read_corpus

from hookfw import Context, Verdict
from hookfw.api.event import Event
from hookfw.policies import guards

PROJECT = "/srv/work/project"  # need not exist
DEFAULT_SET = (
    *("block-sudo", "block-rm-rf", "block-push-master", "block-force-push", "block-no-verify"),
    *("block-destructive-git", "block-curl-pipe-sh", "block-dangerous-commands"),
)

Guards = dict[str, tuple[Callable[[Context], Verdict], dict[str, Any]]]


def load_guards() -> Guards:
    loaded = {}
    for hook in YAML(typ="safe").load(Path(guards.__file__).with_name(".hookfw-hooks.yaml")):
        module, function = hook["entry"].split(".py:")
        guard = getattr(importlib.import_module(f"{guards.__name__}.{module}"), function)
        defaults = {name: spec["default"] for name, spec in hook.get("parameters", {}).items()}
        loaded[hook["id"]] = (guard, defaults)
    return loaded


def judge(text: str, chosen: Guards) -> dict[str, Verdict]:
    payload = {
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": text},
    }
    event = Event(payload, PROJECT, "feature")
    return {name: guard(Context(event, params, name)) for name, (guard, params) in chosen.items()}


def main() -> None:
    chosen = {name: guard for name, guard in load_guards().items() if name in DEFAULT_SET}
    times = []
    for text in read_corpus(sys.argv[1]):
        start = time.process_time()
        verdicts = judge(text, chosen)
        times.append(time.process_time() - start)
        for name, verdict in verdicts.items():
            if verdict.kind == "deny":
                print(f"{name}\t{text}")
    print(f"{len(times)} commands, median {statistics.median(times) * 1e6:.0f} µs each")


if __name__ == "__main__":
    main()
