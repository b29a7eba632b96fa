"""Shell scripts in files: `./deploy`, `bash deploy.sh` and `source lib.sh`."""

from __future__ import annotations

import os

from hookfw.shell.indirect.scripts import Script, ScriptFiles, is_shell_script
from hookfw.shell.programs.starters import SHELLS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.shell.command import Command


def scripts_of(command: Command, files: ScriptFiles) -> list[Script]:
    if command.program in SHELLS and len(command.argv) == 1:
        return _fed(command, files)
    launch = command._unread
    word = launch.file if launch else command._words[0]
    path = command.path(word)
    is_sourced = bool(launch and launch.kind == "here")
    if not path or (is_sourced and os.path.basename(path).startswith(".")):
        return []  # a profile such as .bashrc only sets things up
    text = files.read(path)
    is_executed = word == command.argv[0]
    if text is None or (is_executed and not is_shell_script(text)):
        return []
    script = Script(text, command._cwd, path)
    script.arguments = command._words if is_executed else command.operands
    script.is_sourced = is_sourced
    return [script]


def _fed(shell: Command, files: ScriptFiles) -> list[Script]:
    """The script of `bash < file` or `cat file | bash`."""
    feeders = shell._stdin.sources
    is_piped = [feeder.program for feeder in feeders] == ["cat"]
    paths = (feeders[0] if is_piped else shell).reads[:1]
    return [Script(files.read(path) or "", shell._cwd, path) for path in paths]
