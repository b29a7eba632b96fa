"""The real Gemini CLI, driven by a scripted model."""

import json
import os
import shutil
from pathlib import Path

from support import scripted

VERSION = "0.72.0"
SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False},
}


def tool(name, **args):
    return {"functionCall": {"name": name, "args": args}}


def shell(command, **args):
    return tool("run_shell_command", command=command, **args)


def write(path, content):
    return tool("write_file", file_path=path, content=content)


def run(project, calls, *, cwd=None, env=None, args=("--yolo",)):
    """Play one tool call for each model reply through `gemini -p`."""
    _configure(project)
    modules = scripted.npm_modules("@google/gemini-cli", VERSION)
    argv = [shutil.which("node"), modules / "@google/gemini-cli/bundle/gemini.js", *args]
    env = {
        "GOOGLE_GEMINI_BASE_URL": scripted.MODEL_URL,
        "GEMINI_API_KEY": "dummy",
        "GEMINI_CLI_NO_RELAUNCH": "true",
        **(env or {}),
    }
    replies = [_events(part) for part in (*calls, {"text": "done"})]
    argv += ["--model", "gemini-2.5-flash", "--prompt", "go"]
    requests, output = scripted.play(argv, cwd or project, env, replies)
    history = requests[-1]["contents"] if requests else []
    responses = [part.get("functionResponse") for turn in history for part in turn["parts"]]
    results = ["\n".join(map(str, one["response"].values())) for one in responses if one]
    return scripted.Session(results, requests, output)


def _configure(project):
    """Choose the API key, and trust the folder as the user does on first opening it."""
    folder = Path(os.environ["HOME"], ".gemini")
    folder.mkdir(exist_ok=True)
    (folder / "trustedFolders.json").write_text(json.dumps({str(project): "TRUST_FOLDER"}))
    settings = folder / "settings.json"
    present = json.loads(settings.read_text()) if settings.exists() else {}
    settings.write_text(json.dumps(present | SETTINGS))


def _events(part):
    return [
        {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    ]
