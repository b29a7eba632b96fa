"""What a call is found to have changed, and what `hookfw undo` does about it."""

import os
import shutil
from pathlib import Path

import pytest

from support.scratch import Repo
from support.undoing import Call, files_in, shell, undo


@pytest.fixture
def work(project):
    """Uncommitted work of each kind."""
    ignored = ".env\nnode_modules/\ndata/\n*.o\n.coverage\n"
    project.commit({".gitignore": ignored, "src/app.py": "one\n", "src/clean.py": "clean\n"})
    project.write({"src/app.py": "two\n", "notes.md": "notes\n", ".env": "KEY=1\n"})
    project.write({"dist/same.md": "notes\n"})
    project.write({"node_modules/a.js": "a\n", "data/rows": "1\n", "x.o": "o", "dist/1.js": "j"})
    (project / ".env").chmod(0o600)
    return project


@pytest.mark.parametrize(
    "command, named",
    [
        ("rm -rf src", "src/app.py."),
        ("> notes.md", "notes.md."),
        ("git clean -fdx", ".env, notes.md."),
        ("git reset --hard", "src/app.py."),
        ("git checkout -f HEAD~1", "src/app.py."),
        ("git stash; rm .env", ".env."),
        ("git rm -f src/app.py && git commit -m Gone", "src/app.py."),
        ("rm notes.md; mkdir notes.md", "notes.md."),
        ("git restore src", "src/app.py."),
        ("rm src/clean.py", None),
        ("rm -r x.o dist", None),
        ("echo formatted > src/app.py", None),
        ("echo one > src/app.py", None),
        ("echo formatted > src/app.py; git commit -am Work", None),
        ("mv notes.md n.md; git mv src lib", None),
        ("git stash -u", None),
        ("git switch -c b && git add -A && git commit -m Work && git switch main", None),
    ],
)
def test_only_lost_work_gets_a_line_and_all_can_be_undone(work, command, named):
    before = {p: v for p, v in files_in(work).items() if not p.startswith(("node_m", "data"))}
    told = shell(work, command)
    assert f"in {named} `hookfw undo` restores it" in told if named else not told
    undo(work)
    assert files_in(work).items() >= before.items()


def test_calls_that_change_no_existing_file_leave_no_record(work, home):
    shell(work, "cat notes.md | grep -c n; git status 2>/dev/null")
    assert not (home / ".local/state/hookfw/copies").exists()
    for command in ("touch new notes.md", "git add -A", "git commit -m x", "git reset HEAD~1"):
        assert not shell(work, command)
    assert undo(work, "--list", "--json") == []
    assert "nothing to undo" in undo(work, code=1)


def test_later_edits_stay_unless_named_and_an_undo_can_be_undone(work):
    shell(work, "echo bad > notes.md; rm .env; touch made")
    [call] = undo(work, "--list", "--json")
    work.write({"notes.md": "mine\n"})
    assert "-mine\n+notes\n" in undo(work, "--dry-run", "--path", "notes.md")
    assert "Left notes.md alone" in undo(work)
    assert (work / "notes.md").read_text() == "mine\n" and (work / "made").exists()
    assert "no call `zz`" in undo(work, "zz", code=1)
    assert "changed other" in undo(work, call["id"], "--path", "other", code=1)
    undo(work / "src", "--path", "../notes.md")
    assert (work / "notes.md").read_text() == "notes\n"
    undo(work)
    assert (work / "notes.md").read_text() == "mine\n"


def test_nothing_is_written_through_a_symlink_or_in_place_of_a_folder(work, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "env").write_text("theirs")
    shell(
        work, f"rm -r src notes.md; mkdir -p notes.md/a; ln -s {outside} src; ln -sf src/env .env"
    )
    said = undo(work, "--path", ".", code=1)
    assert "app.py: one of its folders is now a symlink" in said and "notes.md: a folder" in said
    assert {path.name: path.read_text() for path in outside.iterdir()} == {"env": "theirs"}
    assert (work / ".env").read_text() == "KEY=1\n"


def test_a_staged_version_outlives_gits_own_copy(work):
    work.write({"only staged": "staged alone\n"})
    work.git("add", "src", "only staged")
    work.write({"src/app.py": "three\n"})
    (work / "only staged").unlink()
    assert "only staged, src/app.py" in shell(work, "git reset --hard; git gc --prune=now")
    alone, app = undo(work, "--json")["files"]
    assert (work / alone["path"]).read_text() == "staged alone\n"
    assert (work / "src/app.py").read_text() == "three\n"
    assert Path(app["staged_copy"]).read_text() == "two\n"


def test_committed_files_come_back_through_gits_filters(project):
    project.git("config", "filter.case.clean", "tr A-Z a-z")
    project.git("config", "filter.case.smudge", "tr a-z A-Z")
    attributes = "*.bat text eol=crlf\n*.up filter=case\n"
    project.commit({".gitattributes": attributes, "a.bat": b"a\r\n", "b.up": "B\n", "c.bat": b"c"})
    project.write({"c.bat": b"mixed\nends\r\n"})
    before = files_in(project)
    shell(project, "rm -f * .gitattributes")
    undo(project)
    assert files_in(project) == before


def test_submodules_worktrees_a_merge_and_files_that_git_passes_over(project, make_source):
    library = make_source({"lib.py": "lib\n", "kept.py": "kept\n", ".gitignore": ".env\n"})
    project.git("-c", "protocol.file.allow=always", "submodule", "add", str(library), "sub")
    project.commit({"local.ini": "default\n"})
    project.git("worktree", "add", "../linked")
    linked = Repo(project / "../linked")
    linked.commit({"README.md": "theirs\n"})
    project.commit({"README.md": "ours\n"})
    shell(project, "git merge linked; git update-index --skip-worktree local.ini")
    project.write({"sub/lib.py": "edited\n", "sub/.env": "1\n", "local.ini": "mine\n"})
    before = files_in(project)
    assert b"<<<<" in before["README.md"][1]
    told = shell(project, "rm -r sub README.md local.ini")
    assert "README.md, local.ini, sub/.env, sub/lib.py." in told
    undo(project)
    assert files_in(project) == before

    linked.write({"draft": "draft\n"})
    assert "draft" in shell(project, "rm draft", cwd=str(linked.path.resolve()))
    undo(linked)
    assert "draft" in shell(project, "git worktree remove --force ../linked")
    undo(project, "--path", "../linked/draft")
    assert (linked / "draft").read_text() == "draft\n"


def test_a_project_in_a_subfolder_or_before_its_first_commit(project, tmp_path):
    project.commit({"app/.hookfw.yaml": "repos: []\n", "app/a": "a\n"})
    fresh = Repo(tmp_path.resolve() / "fresh")
    fresh.write({"a": "a\n"})
    fresh.git("init")
    for root, command in ((project / "app", "git rm a; git commit -m x"), (fresh, "rm -rf .git a")):
        before = files_in(root)
        shell(root, command)
        undo(root)
        assert files_in(root) == before


def test_without_git_what_the_command_names_is_kept(tmp_path):
    folder = Repo(tmp_path.resolve() / "plain")
    folder.write({"src/a": "a\n", "b.txt": "b\n", "c.csv": "c\n", "fix": "rm $1"})
    before = files_in(folder)
    assert not shell(folder, "mv src lib")
    undo(folder)
    assert "b.txt, c.csv, src/a." in shell(folder, "rm -r src *.txt; sh fix c.csv")
    undo(folder)
    assert files_in(folder).items() >= before.items()


def test_overlapping_calls_and_calls_without_an_id(work):
    before = files_in(work)
    first = Call(work, "rm notes.md", tool_use_id=None).run()
    second = Call(work, "rm .env", tool_use_id=None, session_id="s2").run()
    assert ".env" in second.end() and "notes.md" in first.end()
    for call in undo(work, "--list", "--json"):
        undo(work, call["id"])
    assert files_in(work) == before


def test_a_later_call_that_may_never_have_run_is_named(work):
    shell(work, "rm .env")
    Call(work, "./tidy")
    work.write({"notes.md": "by whom?\n"})
    later = undo(work, "--list", "--json")[0]["id"]
    assert "one `--path` at a time" in undo(work, "--path", ".env", "--path", "notes.md", code=1)
    printed = undo(work)
    assert "Restored .env" in printed and f"`hookfw undo {later}`" in printed
    assert "end was not seen" in undo(work, later)


def test_a_disk_that_fills_during_the_call(work, home):
    call = Call(work, "rm notes.md").run()
    incoming = home / ".local/state/hookfw/copies/1/incoming"
    incoming.mkdir()  # every write to the store now fails
    assert "content in notes.md. `hookfw undo` restores it" in call.end()
    assert "Restored notes.md" in undo(work)
    work.hookfw("gc")


def test_losses_in_several_worktrees_get_one_line(work, tmp_path):
    work.git("worktree", "add", "inner")
    work.git("worktree", "add", str(outer := tmp_path / "outer"))
    work.write({"inner/draft": "inner"})
    (outer / "draft").write_text("outer")
    told = shell(work, f"rm inner/draft {outer}/draft")
    assert told.count("destroyed") == told.count("inner/draft") == 1 and f"{outer}/draft" in told
    for call_id in told.removesuffix(".").partition("for each of ")[2].split(", "):
        undo(work, call_id)
    assert (work / "inner/draft").exists() and (outer / "draft").exists()


def test_a_call_whose_end_never_comes(work):
    Call(work, "echo bad > .env; sh -c 'rm notes.md'").run()
    work.write({"src/app.py": "by hand\n"})
    Call(work, "./declined")
    work.write({"src/clean.py": "by hand too\n"})
    assert "end not seen" in undo(work, "--list")
    assert {file["path"]: file["outcome"] for file in undo(work, "--json")["files"]} == {
        ".env": "restored",
        "notes.md": "restored",
        "src/app.py": "edited",
    }


def test_a_file_is_read_again_only_if_it_may_have_changed(work, monkeypatch):
    from hookfw.copies import store

    read, keep, now = [], store.keep, store.time.time()
    monkeypatch.setattr(store, "keep", lambda path, s: read.append(path) or keep(path, s))
    monkeypatch.setattr(store.time, "time", lambda: now - 60)  # every write seems very recent
    shell(work, "./a")
    assert read.count(str(work / ".env")) == 2
    monkeypatch.setattr(store.time, "time", lambda: now + 60)
    shell(work, "./a")
    read.clear()
    shell(work, "./a")
    assert not read


def test_limits_are_kept_and_said_once_a_session(work, home):
    params = {"max_file_mb": 0.3, "max_total_mb": 1, "ignored_folders": ["data"]}
    work.write({"large": b"x" * 400_000})
    assert "large (larger than `max_file_mb`)" in shell(work, "./a", params)
    assert not shell(work, "./a", params) and shell(work, "./a", params, session_id="s2")
    assert not shell(work, "mv large moved", params)
    (work / "moved").rename(work / "large")
    assert "except large" in shell(work, "rm -r large data", params)
    assert "large: no copy" in undo(work, code=1) and (work / "data/rows").exists()
    for _ in range(8):
        work.write({"blob": (last := os.urandom(250_000))})
        shell(work, "rm blob", params)
    copies = home / ".local/state/hookfw/copies"
    assert sum(path.stat().st_size for path in copies.glob("1/contents/*")) <= 1 << 20
    assert not any(path.stat().st_mode & 0o077 for path in [copies, *copies.rglob("*")])
    undo(work)
    assert (work / "blob").read_bytes() == last


def test_a_damaged_copy_is_not_restored(work, home):
    shell(work, "rm notes.md")
    for path in home.glob(".local/state/hookfw/copies/1/contents/*"):
        path.write_text("")
    assert "gone or damaged" in undo(work, code=1) and not (work / "notes.md").exists()


def test_the_first_format_can_be_restored_from(project, home):
    """The fixture has a finished call and a running one, both in /home/dev/project."""
    copies = home / ".local/state/hookfw/copies/1"
    shutil.copytree(Path(__file__).parents[1] / "formats/copies/1", copies)
    for record in (*copies.glob("calls/*"), *copies.glob("running/*")):
        record.write_text(record.read_text().replace("/home/dev/project", str(project)))
    (project / "README.md").unlink()
    for call in undo(project, "--list", "--json"):
        undo(project, call["id"])
    assert files_in(project).items() >= {
        (".env", ("0o100600", b"KEY=1\n")),
        ("README.md", ("0o100644", b"A project.\n")),
        ("link", ("link", "notes.md")),
        ("notes.md", ("0o100644", b"notes\n")),
    }
