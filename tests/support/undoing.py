"""Shell calls with keep-copies on both sides, and `hookfw undo`, all in this process."""

import itertools
import json
import os
import stat
import subprocess
from contextlib import chdir

from click.testing import CliRunner

from hookfw.cli.main import cli
from hookfw.policies.workflow.copies import keep_copies
from hookfw.testing import make_context

GIT_IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in {"NAME": "Test", "EMAIL": "test@example.com"}.items()
}
_ids = itertools.count()


class Call:
    """Starts at once. `told` collects what the user is told on either side."""

    def __init__(self, root, command, params=None, **payload):
        self.root, self.command, self.params = str(root), command, params
        self.payload = {"tool_use_id": f"call-{next(_ids)}", "session_id": "s1", **payload}
        self.told = ""
        self._send("PreToolUse")

    def run(self):
        cwd, env = self.payload.get("cwd", self.root), {**os.environ, **GIT_IDENTITY}
        subprocess.run(["sh", "-c", self.command], cwd=cwd, env=env, capture_output=True)
        return self

    def end(self):
        self._send("PostToolUse")
        return self.told

    def _send(self, event):
        given = {"project_dir": self.root, "params": self.params, "payload": self.payload}
        verdicts = keep_copies(make_context(event=event, bash=self.command, **given))
        self.told += "".join(verdict.message for verdict in verdicts if verdict.kind == "notify")


def shell(root, command, params=None, **payload):
    """Run a whole call. Returns what the user is told."""
    return Call(root, command, params, **payload).run().end()


def undo(folder, *args, code=0):
    with chdir(str(folder)):
        result = CliRunner().invoke(cli, ["undo", *args], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return json.loads(result.stdout) if "--json" in args else result.output


def files_in(root, with_git=False):
    """Each file's and symlink's mode and bytes."""
    found = {}
    for folder, subfolders, names in os.walk(str(root)):
        if ".git" in subfolders and not with_git:
            subfolders.remove(".git")
        for path in (os.path.join(folder, name) for name in (*subfolders, *names)):
            mode = os.lstat(path).st_mode
            if stat.S_ISLNK(mode):
                found[os.path.relpath(path, str(root))] = ("link", os.readlink(path))
            elif stat.S_ISREG(mode):
                with open(path, "rb") as file:
                    found[os.path.relpath(path, str(root))] = (oct(mode), file.read())
    return found
