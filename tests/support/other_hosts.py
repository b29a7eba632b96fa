"""Recorded Codex and Gemini CLI events, sent the way that each host sends them."""

import json
from pathlib import Path

from support.scratch import Reply, run

EVENTS = Path(__file__).parents[1] / "events"
SETTINGS = {"codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}
GUARDS = """
hosts: [claude, codex, gemini]
repos:
  - repo: builtin
    hooks:
      - id: block-sudo
      - id: block-env-files
      - id: block-secrets-write
      - id: block-hardcoded-secrets
      - id: sanitize-api-keys
"""


def payload(host, recording, cwd, **fields):
    recorded = json.loads((EVENTS / host / f"{recording}.json").read_text())
    return {**recorded, "cwd": str(cwd), **fields}


def send(project, host, recording, *, shell="bash", env=None, **fields):
    event = payload(host, recording, fields.pop("cwd", project), **fields)
    argv = [shell, "-c", project.entry_command(SETTINGS[host])]
    return run(argv, project.path, json.dumps(event), env, Reply)


def patch(body):
    return {"command": f"*** Begin Patch\n{body}\n*** End Patch\n"}
