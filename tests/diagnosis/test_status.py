import shutil

from support.releases import config, release
from support.scratch import Repo

WEAKENED = """\
  - repo: builtin
    hooks: [{id: block-sudo, mode: audit}, {id: block-rm-rf}]
custom_hooks: mine.py
waivers:
  - {hook: no-deploy, until: 2999-01-01, reason: Moving., repos: ["/*/weak"]}
  - {hook: mine, until: 2999-01-01, reason: Slow.}
  - {hook: block-rm-rf, until: 2001-01-01, reason: Over.}
"""


def test_each_repository_is_a_row_whatever_is_wrong_with_it(project, make_source, tmp_path, home):
    source = make_source(release("one"))
    project.install(config(source))
    project.commit()
    source.commit(release("two"), "v1.1.0")
    shutil.rmtree(home / ".cache")
    (tmp_path / "private").write_text("hunter22: [")
    changes = {
        "unpinned": {".hookfw.yaml": config(source, "v1.1.0")},
        "unhooked": {".claude/settings.json": "{}"},
        "invalid": {".hookfw.yaml": "repos: ["},
        "lost": {".hookfw.yaml": config(f"file://{tmp_path}/gone?private_token=hunter22")},
        "weak": {
            ".hookfw.yaml": config(source) + WEAKENED,
            "mine.py": f"open('{tmp_path}/ran', 'w')",
        },
        "linked": {},
    }
    for name, files in changes.items():
        project.git("clone", "-q", ".", tmp_path / name)
        if not files:
            (tmp_path / name / ".hookfw.yaml").unlink()
            (tmp_path / name / ".hookfw.yaml").symlink_to(tmp_path / "private")
        Repo(tmp_path / name).commit(files)
    project.git("clone", "-q", "--bare", ".", tmp_path / "bare.git")
    urls = [f"file://{tmp_path}/{name}" for name in ("weak", "linked", "gone?token=hunter22")]
    names = ["../unpinned", "../unhooked", "../invalid", "../lost", *urls, "../bare.git", "typo"]
    listing = "\r\n".join(["\ufeff# Ours", "", *names, str(source)])

    done = project.hookfw("status", ".", "--from", "-", "--json", stdin=listing, code=1)
    rows = done.json["repositories"]
    assert [(row["status"], row["lock_agrees"], row["entries_agree"]) for row in rows] == [
        ("behind", True, True),
        ("broken", False, True),
        ("broken", True, False),
        ("broken", None, None),
        ("broken", False, None),
        ("behind", True, True),
        ("broken", None, None),
        ("unreachable", None, None),
        ("behind", True, True),
        ("unreachable", None, None),
        ("no config", None, None),
    ]
    assert [(one["rev"], one["newest"]) for one in rows[0]["sources"]] == [("v1.0.0", "v1.1.0")]
    assert rows[3]["errors"][0].startswith(".hookfw.yaml:1: ")
    assert rows[5]["audit"] == ["builtin/block-sudo"]
    assert [one["hook"] for one in rows[5]["waived"]] == ["policies/no-deploy", "custom/mine"]
    assert "leads out" in rows[6]["errors"][0] and "hunter22" not in done.text
    assert not (tmp_path / "ran").exists()
    assert not Repo(tmp_path / "unpinned").git("status", "--porcelain", "--ignored")


def test_a_fleet_that_is_up_to_date_passes_and_asks_its_source_once(project, make_source, tmp_path):
    source = make_source(release("one"))
    project.install(config(source))
    project.commit()
    project.git("clone", "-q", ".", "../other")
    done = project.hookfw("status", ".", "../other", env={"GIT_TRACE": tmp_path / "trace"})
    assert [" ".join(line.split()) for line in done.out.splitlines()] == [
        "Repository Status Sources Not enforced Lock Entries",
        ". current policies v1.0.0 (newest) - ok ok",
        "../other current policies v1.0.0 (newest) - ok ok",
        "",
        "2 current.",
    ]
    assert (tmp_path / "trace").read_text().count("built-in: git ls-remote") == 1
    project.hookfw("status", "--from", "-", code=2)  # an empty list is not a clean bill

    source.commit(release("moved"))
    source.git("tag", "-f", "v1.0.0")
    [row] = project.hookfw("status", "--json", code=1).json["repositories"]
    assert row["lock_agrees"] is False and "has moved" in row["errors"][0]
