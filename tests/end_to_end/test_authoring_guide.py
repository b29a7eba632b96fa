"""Follows docs/writing-hooks.md. A block is a console session, or the file named just above it."""

import json
import re
from pathlib import Path

from support.scratch import Repo, run

GUIDE = (Path(__file__).parents[2] / "docs/writing-hooks.md").read_text()
BLOCK = re.compile(r"(?:`([^`\n]+)`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)
IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "Test"), ("EMAIL", "test@example.com"))
}


def follow(session, folder):
    """Run each command, and find the lines below it in its output. Returns the folder after."""
    for step in re.split(r"(?m)^\$ ", session)[1:]:
        command, *shown = step.splitlines()
        if command.startswith("cd "):
            folder = (folder / command.removeprefix("cd ")).resolve()
            continue
        done = run(["/bin/sh", "-c", command], folder, env=IDENTITY)
        assert done.code == ("Verdict: deny" in step), f"{command}\n{done.text}"
        for line in shown:
            assert re.search(f"(?m)^{re.escape(line)}", done.text), f"{command}\n{done.text}"
    return folder


def test_the_guide_works_as_written(project):
    folder, blocks = project.path, BLOCK.findall(GUIDE)
    assert len(blocks) * 2 == GUIDE.count("```")
    for name, language, text in blocks:
        if language == "console":
            folder = follow(text, folder)
        else:
            assert name, text
            Repo(folder).write({name: text})

    by_hand = json.loads((project / ".claude/settings.json").read_text())
    command = by_hand["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    assert project.bash("sudo ls", command=command).decision == "deny"
    installed = project.entry_command(".claude/settings.local.json")
    assert "pnpm" in project.bash("yarn install", command=installed).reason
    assert "PROJ-123" in project.bash("git commit -m Fix", command=installed).reason
