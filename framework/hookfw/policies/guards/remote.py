"""What a command runs somewhere else: over ssh, or in a container."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hookfw.shell.effects import Command

_CONTAINER_TOOLS = ("docker", "docker-compose", "podman", "kubectl", "oc")
REMOTE_PROGRAMS = ("ssh", *_CONTAINER_TOOLS)
_SSH_VALUES = "BbcDEeFIiJLlmOopQRSWw"  # the options that take a value
_EXEC_VALUES = ("-e", "-u", "-w", "--env", "--env-file", "--user", "--workdir", "--index")
_ELSEWHERE = "/elsewhere"  # the folder that they start in, so that no local file is mistaken


def remote_commands(command: Command) -> Sequence[Command]:
    if command.program not in REMOTE_PROGRAMS:
        return ()
    from hookfw.shell.evaluate.walker import commands_of

    script = _script(command)
    return commands_of(script, _ELSEWHERE, None, command._limits) if script else ()


def _script(command: Command) -> str:
    words = command.argv[1:]
    if command.program == "ssh":
        while words and words[0].startswith("-"):
            command._limits.charge(len(words) // 100)
            takes_value = words[0][-1] in _SSH_VALUES and not set(words[0][1:-1]) & set(_SSH_VALUES)
            words = words[1 + takes_value :]
        text = " ".join(word for word in words[1:] if word != "--")
        return text if text not in ("", "bash", "sh", "bash -s") else command.stdin or ""
    if "exec" not in words:
        return ""
    words = words[words.index("exec") + 1 :]
    if "--" in words:
        words = words[words.index("--") :]
    while words and words[0].startswith("-") and words[0] != "--":
        command._limits.charge(len(words) // 100)
        words = words[1 + (words[0] in _EXEC_VALUES) :]
    return " ".join("'" + word.replace("'", "'\\''") + "'" for word in words[1:])
