"""The bytecode bundle (see _quickstart.py), made once so that each new HOME need not make it."""

import functools
import subprocess
import sys
import tempfile
from pathlib import Path

import hookfw
from hookfw.base import places
from hookfw.install.launcher import _BOOT


@functools.cache
def _parts():
    with tempfile.TemporaryDirectory() as home:
        start = [sys.executable, "-I", "-S", "-c", _BOOT, *hookfw.__path__, f"{home}/bundle"]
        subprocess.run([*start, "--version"], env={"HOME": home}, capture_output=True)
        parts = {path.name: path.read_bytes() for path in Path(home).glob("bundle*")}
    assert parts, "no bundle was made"
    return parts


def copy_bundle():
    state = Path(places.state_dir())
    state.mkdir(parents=True, exist_ok=True)
    for name, data in _parts().items():
        if not (state / name).exists():
            (state / name).write_bytes(data)
