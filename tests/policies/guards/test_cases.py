"""Every labelled case. The commands are data, and are never run."""

import json
from pathlib import Path

import pytest

FILES = sorted((Path(__file__).parents[2] / "cases").glob("*.jsonl"))
CASES = [
    pytest.param(json.loads(line), id=f"{path.stem}:{number}")
    for path in FILES
    for number, line in enumerate(path.read_text().splitlines(), 1)
]


@pytest.mark.parametrize("case", CASES)
def test_case(scene, case):
    setting = {key: case[key] for key in ("params", "branch", "files", "cwd") if key in case}
    verdict = scene.judge(case["policy"], case["input"], case["tool"], **setting)
    kind = verdict.kind if verdict else "allow"
    assert kind == case["expect"].replace("pass", "allow"), f"{case['policy']} {case['input']}"
