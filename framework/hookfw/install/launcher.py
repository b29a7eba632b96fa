"""The launcher: how a settings entry finds hookfw when it is not on the agent's PATH."""

import json
import os
import re
import shlex
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from hookfw.base import files, places
from hookfw.base.errors import HookfwError

_RECORD = "# installation: "
# A launcher outlives upgrades of the package that it points to, so this must work in every release.
_BOOT = "import sys; sys.path.append(sys.argv.pop(1)); import _quickstart; _quickstart.main()"
_GONE = "hookfw's hooks are off: its Python is gone. Install hookfw again, then run: hookfw install"
_SCRIPT = """\
#!/bin/sh
# Written by `hookfw install`. Settings entries source this file; it also runs as a program.
{record}
bundle="${{XDG_STATE_HOME:-$HOME/.local/state}}/hookfw/bundle"
if [ -x {python} ] && [ -f {main} ]; then
  case $1 in
    run) exec {python} -I -S -c {boot} {package} "$bundle" "$@" ;;
    present) exit 0 ;;
    *) exec {python} -P -m hookfw "$@" ;;
  esac
fi
[ "$1" = present ] && return
command -v hookfw >/dev/null && exec hookfw "$@"
[ "$1" = run ] && command -p cat >/dev/null && echo {notice} && exit 0
echo {gone} >&2
exit 127
"""
_SHORT_LIVED_FOLDERS = {".cache", "Caches", ".nox", ".tox"}  # uvx, pipx run, test runners


@dataclass(frozen=True)
class Installation:
    """A copy of hookfw on this machine, and the Python that runs it."""

    python: str
    packages: str  # the folder that holds `hookfw`
    short_lived: bool

    @property
    def version(self) -> list[int] | None:
        """Read from disk, since it may have been upgraded in place. None if it no longer works."""
        try:
            text = Path(self.packages, "hookfw/base/version.py").read_text("utf-8")
        except OSError:
            return None
        works = os.access(self.python, os.X_OK)
        return [int(part) for part in re.findall(r"\d+", text)[:3]] if works else None


def this_installation() -> Installation:
    prefix = Path(sys.prefix).resolve()
    short_lived = prefix.is_relative_to(Path(tempfile.gettempdir()).resolve()) or bool(
        _SHORT_LIVED_FOLDERS & set(prefix.parts)
    )
    return Installation(sys.executable, str(Path(__file__).parents[2]), short_lived)


def launched_installation() -> Installation | None:
    """What the launcher points to, unless it is absent or damaged."""
    try:
        text = files.read_text(places.launcher())
        record = json.loads(text.partition(_RECORD)[2].partition("\n")[0])
        found = Installation(record["python"], record["packages"], record["short_lived"])
    except (OSError, HookfwError, ValueError, LookupError, TypeError):
        return None
    return found if text.endswith("exit 127\n") else None


def write_launcher() -> None:
    """Point the launcher here, unless it has a better installation."""
    ours, theirs = this_installation(), launched_installation()
    if theirs and theirs != ours and not _takes_over(ours, theirs):
        return
    script = _script(ours)
    if theirs != ours or files.read_text(places.launcher()) != script:
        files.write_text(places.launcher(), script, 0o755)


def _takes_over(ours: Installation, theirs: Installation) -> bool:
    version = theirs.version
    lasts_as_long = theirs.short_lived or not ours.short_lived
    return version is None or ((ours.version or []) >= version and lasts_as_long)


def _script(installation: Installation) -> str:
    words = {
        "python": installation.python,
        "package": os.path.join(installation.packages, "hookfw"),
        "main": os.path.join(installation.packages, "hookfw", "__main__.py"),
        "boot": _BOOT,
        "gone": _GONE,
        "notice": json.dumps({"systemMessage": _GONE}),
    }
    quoted = {name: shlex.quote(word) for name, word in words.items()}
    return _SCRIPT.format(record=_RECORD + json.dumps(asdict(installation)), **quoted)
