"""The real OpenCode, driven by a scripted model."""

import json

from support import scripted

VERSION = "1.19.5"
SETTINGS = {
    "model": "anthropic/claude-sonnet-4-5",
    "provider": {
        "anthropic": {"options": {"baseURL": f"{scripted.MODEL_URL}/v1", "apiKey": "dummy"}}
    },
}
_OFF = ("MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")


def shell(command):
    return "bash", {"command": command, "description": "A step"}


def write(path, content):
    return "write", {"filePath": str(path), "content": content}


def read(path):
    return "read", {"filePath": str(path)}


def edit(path, old, new):
    return "edit", {"filePath": str(path), "oldString": old, "newString": new}


def run(project, calls, *, cwd=None, env=None, servers=None):
    """Play one tool call for each model reply through `opencode run`. `servers` are for MCP."""
    programs = scripted.npm_modules("opencode-ai", VERSION).glob("opencode-linux-*/bin/opencode")
    argv = [min(programs, key=lambda path: len(str(path))), "run", "--format", "json", "go"]
    mcp = {name: {"type": "local", "command": words} for name, words in (servers or {}).items()}
    env = {
        **{f"OPENCODE_DISABLE_{name}": "1" for name in _OFF},
        "OPENCODE_CONFIG_CONTENT": json.dumps(SETTINGS | {"mcp": mcp}),
        "npm_config_offline": "true",
        **(env or {}),
    }
    return scripted.play_claude_model(argv, cwd or project, env, calls)
