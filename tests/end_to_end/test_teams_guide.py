"""The configs and CI jobs in docs/teams.md, run as they are written."""

import os
import re
from pathlib import Path

from ruamel.yaml import YAML

from support.scratch import Repo, run
from support.transcripts import line

PAGE = (Path(__file__).parents[2] / "docs/teams.md").read_text()
BLOCKS = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)
MANIFEST, CHECK, FLOOR, WAIVER, UPDATE, FLEET, EXPORT = BLOCKS
# On a tool that the committed entries do not match yet.
NEW_RULE = "- {id: no-keys, language: rule, when: {path: '*.key'}, then: deny, message: No.}\n"


def run_workflow(text, origin, temp):
    """Each job's shell steps, in a new clone with a new HOME."""
    temp.write({"bin/gh": '#!/bin/sh\necho "$@" > "$RUNNER_TEMP/gh"\n'})
    for name, job in YAML(typ="safe").load(text)["jobs"].items():
        clone = temp / f"{name}-clone"
        origin.git("clone", "-q", ".", clone)
        path = f"{temp / 'bin'}{os.pathsep}{os.environ['PATH']}"
        env = {"HOME": temp / f"{name}-home", "RUNNER_TEMP": temp, "PATH": path}
        for script in (step.get("run", "") for step in job["steps"]):
            if not script.startswith("pipx"):
                done = run(["bash", "-ec", script], clone, env=env)
                assert done.code == 0, done.text


def test_the_scheduled_job_opens_a_pull_request(project, make_source, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")  # past the cooldown
    source = make_source({".hookfw-hooks.yaml": MANIFEST}, tag="v1.4.0")
    source.hookfw("test")
    project.hookfw("add", source, "--all")
    project.hookfw("install")
    project.commit({"tests/agent-sessions/a.jsonl": line("git push origin stable", "/home/dev/a")})
    run_workflow(UPDATE, project, Repo(tmp_path / "quiet"))
    assert not (tmp_path / "quiet/gh").exists()

    source.commit(
        {".hookfw-hooks.yaml": MANIFEST.replace("main", "main, stable") + NEW_RULE}, "v1.5.0"
    )
    run_workflow(UPDATE, project, Repo(tmp_path / "busy"))
    assert (tmp_path / "busy/gh").read_text().startswith("pr create")
    assert "1 newly denied" in (tmp_path / "busy/update/body.md").read_text()
    project.git("merge", "update-hooks")
    assert "rev: v1.5.0" in (project / ".hookfw.yaml").read_text()
    run_workflow(CHECK, project, Repo(tmp_path / "check"))

    waiver = re.sub(r"until: \S+", "until: 2999-01-01", WAIVER)
    enforced = MANIFEST.replace("  mode: audit\n", "")
    source.commit({".hookfw-hooks.yaml": enforced}, "v1.6.0")
    project.hookfw("autoupdate")
    project.commit({".hookfw.yaml": (project / ".hookfw.yaml").read_text() + waiver})
    source.commit({"repos.txt": f"file://{project}\n"})
    run_workflow(FLEET, source, Repo(tmp_path / "fleet"))
    assert "being torn down" in (tmp_path / "fleet/status.json").read_text()
