"""Code that a command is given as text: `python -c`, `node -e` and their heredocs."""

from __future__ import annotations

from hookfw.shell.indirect.findings import Findings
from hookfw.shell.indirect.scripts import Script, ScriptFiles
from hookfw.shell.programs.options import family

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.shell.command import Command

MAX_CODE = 64 * 1024
_LANGUAGES = {"python": "Python", "uv": "Python", "node": "JavaScript", "bun": "JavaScript"}
_LANGUAGES |= {"deno": "JavaScript", "ruby": "Ruby", "perl": "Perl", "php": "PHP"}
# Code without one of these does nothing that is looked for, and is not parsed.
_SIGNS = "rm remove unlink open read write system exec spawn subprocess dotenv_values delete file"


def scripts_of(command: Command, files: ScriptFiles) -> list[Script]:
    code = command._unread.code.text if command._unread else None
    language = _LANGUAGES.get(family(command.program))
    if not code or not language or not any(map(code.lower().__contains__, _SIGNS.split())):
        return []
    if len(code) > MAX_CODE:
        files.leave_out(f"the {language} code is over {MAX_CODE // 1024} KB")
        return []
    files.limits.charge(2 * len(code))
    findings = Findings(command, code, language)
    if language == "Python":
        from hookfw.shell.indirect.python_code import read_python

        read_python(code, findings)
    else:
        from hookfw.shell.indirect.other_code import read_code

        read_code(code, language, findings)
    return findings.scripts
