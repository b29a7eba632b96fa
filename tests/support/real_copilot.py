"""The real GitHub Copilot CLI, driven by a scripted model."""

import json

from support import scripted

VERSION = "1.0.102"


def shell(command):
    return "bash", {"command": command, "description": "A step"}


def write(path, content):
    return "create", {"path": str(path), "file_text": content}


def read(path):
    return "view", {"path": str(path)}


def edit(path, old, new):
    return "edit", {"path": str(path), "old_str": old, "new_str": new}


def run(project, calls, *, cwd=None, env=None, servers=None):
    """Play one tool call for each model reply through `copilot -p`. `servers` are for MCP."""
    program = next(
        scripted.npm_modules("@github/copilot", VERSION).glob("@github/*-linux-*/copilot")
    )
    argv = [program, "-p", "go", "--allow-all-tools", "--output-format", "json"]
    for name, (command, *args) in (servers or {}).items():
        server = {"type": "local", "command": command, "args": args, "tools": ["*"]}
        argv += ["--additional-mcp-config", json.dumps({"mcpServers": {name: server}})]
    env = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_TYPE": "anthropic",
        "COPILOT_PROVIDER_BASE_URL": scripted.MODEL_URL,
        "COPILOT_PROVIDER_API_KEY": "dummy",
        "COPILOT_MODEL": "claude-sonnet-4.5",
        "COPILOT_ALLOW_ALL": "true",  # which trusts the folder
        **(env or {}),
    }
    return scripted.play_claude_model(argv, cwd or project, env, calls)
