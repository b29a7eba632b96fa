"""Races, kills, full and read-only disks, and sources that mean harm."""

import itertools
import os
import shlex
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from hookfw.base import places
from hookfw.config.load import load_config
from hookfw.config.lock import load_lock
from support.bundle import copy_bundle
from support.git_server import NO_PROXY, silent_remote
from support.releases import MANIFEST, config, enforced, release
from support.scratch import HOOKFW, Repo, run

# Runs the command line, and kills it just before its Nth rename: each point where a change lands.
KILLED_AT = """
import itertools, os, signal, sys
from hookfw.cli.main import cli
renames, fatal = itertools.count(), int(sys.argv.pop(1))
def watch(event, arguments):
    if event == "os.rename" and next(renames) == fatal:
        os.kill(os.getpid(), signal.SIGKILL)
sys.dont_write_bytecode = True
sys.addaudithook(watch)
cli()
"""


@pytest.fixture
def source(make_source):
    return make_source(release("one"))


@pytest.fixture
def cache():
    return Path(places.cache_dir())


@pytest.fixture
def with_mounts():
    """Wraps a shell command to run after some mounts of its own. Modes would not bind root."""
    if not shutil.which("unshare") or run(["unshare", "-rm", "true"], "/").code:
        pytest.skip("mount namespaces are not available")
    return lambda mounts, command: (
        "unshare -rm sh -c " + shlex.quote(f"{mounts} || exit\n{command}")
    )


def read_only(folder):
    return f"mount --bind {folder} {folder} && mount -o remount,bind,ro {folder}"


def at_once(work, items):
    with ThreadPoolExecutor(len(items)) as pool:
        return list(pool.map(work, items))


def killed_runs(project, home, tmp_path, *arguments):
    """Yields after a kill at each point in turn, each time from the same start."""
    folders = {project.path: tmp_path / "saved-project", home: tmp_path / "saved-home"}
    for folder, saved in folders.items():
        shutil.copytree(folder, saved, symlinks=True)
    for point in itertools.count():
        done = run([sys.executable, "-c", KILLED_AT, point, *arguments], project.path)
        if done.code != -signal.SIGKILL:
            assert done.code == 0 and point > 3, done.text
            return
        yield
        for folder, saved in folders.items():
            shutil.rmtree(folder)
            shutil.copytree(saved, folder, symlinks=True)


def test_sixteen_installs_at_once_on_an_empty_cache(project, source, cache, tmp_path):
    projects = [project, *(Repo.create(tmp_path / f"clone-{n}", {}) for n in range(3))]
    for each in projects:
        each.write({".hookfw.yaml": config(source)})
    at_once(lambda each: each.hookfw("install"), projects * 4)
    assert [enforced(each) for each in projects] == ["one"] * 4
    assert len(os.listdir(cache / "sources")) == 1 and os.listdir(cache / "staging") == []


def test_sixty_four_events_at_once_on_an_empty_cache(project, source, cache):
    project.install(config(source))
    shutil.rmtree(cache)
    assert at_once(enforced, [project] * 64) == ["one"] * 64


def test_install_killed_at_any_point_recovers(project, source, cache, home, tmp_path):
    settings = '{"model": "opus"}\n'
    project.write({".hookfw.yaml": config(source), ".claude/settings.json": settings})
    copy_bundle()
    for _ in killed_runs(project, home, tmp_path, "install"):
        project.hookfw("install")
        assert enforced(project) == "one"
        project.hookfw("gc")
        assert os.listdir(cache / "staging") == []
        project.hookfw("uninstall")
        assert (project / ".claude/settings.json").read_text() == settings


def test_autoupdate_killed_at_any_point_leaves_every_rev_pinned(project, source, home, tmp_path):
    project.install(config(source))
    commits = {"v1.0.0": source.git("rev-parse", "HEAD")}
    commits["v1.1.0"] = source.commit(release("two"), "v1.1.0")
    source.commit(release("moved"))
    source.git("tag", "-f", "v1.0.0")
    for _ in killed_runs(project, home, tmp_path, "autoupdate"):
        rev = load_config(str(project / ".hookfw.yaml")).sources[0].rev
        assert load_lock(str(project / ".hookfw.lock"))[str(source), rev] == commits[rev]
        assert enforced(project) == {"v1.0.0": "one", "v1.1.0": "two"}[rev]
        project.hookfw("autoupdate")
        assert enforced(project) == "two"


def test_a_kill_while_git_is_running_leaves_an_orphan_for_gc(project, source, cache):
    project.write({"ssh": f"#!/bin/sh\nkill -9 $(cat {project}/pid)\n"})
    project.write({".hookfw.yaml": config(f"host.invalid:{source}")})
    argv = ["sh", "-c", f"echo $$ >pid; exec {HOOKFW} install"]
    done = run(argv, project.path, env={"GIT_SSH": project / "ssh", "GIT_SSH_VARIANT": "simple"})
    assert done.code == -signal.SIGKILL and not (cache / "sources").exists()
    assert project.hookfw("gc", "--json").json["leftovers"] == 1


@pytest.mark.parametrize("size", ["4k", "64k", "400k"])
def test_a_full_cache_disk_is_an_error_and_changes_no_file(project, source, with_mounts, size):
    project.install(config(source))
    source.commit({**release("two"), "big": os.urandom(300_000)}, "v1.1.0")
    project.commit()
    mounts = f"mount -t tmpfs -o size={size} none {places.cache_dir()}"
    done = run(["sh", "-c", with_mounts(mounts, f"{HOOKFW} autoupdate")], project.path)
    assert done.code == 1 and "No space left on device" in done.err, done.text
    assert "Traceback" not in done.err and project.git("status", "--porcelain") == ""
    assert enforced(project) == "one"


def test_a_config_that_cannot_be_written_keeps_its_pin(project, source):
    project.install(config(source) + "# padding\n" * 1000)
    before = (project / ".hookfw.yaml").read_bytes()
    source.commit(release("two"), "v1.1.0")
    done = run(["sh", "-c", f"ulimit -f 8; exec {HOOKFW} autoupdate"], project.path)
    assert done.code == 1 and ".hookfw.yaml: File too large" in done.err
    assert (project / ".hookfw.yaml").read_bytes() == before
    assert enforced(project) == "one"
    project.hookfw("install", "--locked")


def test_a_warm_read_only_cache_is_enough(project, source, cache, with_mounts):
    project.install(config(source))
    done = run(["sh", "-c", with_mounts(read_only(cache), f"{HOOKFW} install")], project.path)
    assert done.code == 0, done.text
    assert (
        enforced(project, command=with_mounts(read_only(cache), project.entry_command())) == "one"
    )


def test_a_read_only_home_still_applies_an_edited_config(project, source, home, with_mounts):
    project.install(config(source))
    project.write({".hookfw.yaml": config(source, hooks="[{id: no-deploy, params: {word: x}}]")})
    reply = project.bash("x", command=with_mounts(read_only(home), project.entry_command()))
    assert reply.decision == "deny", reply.text


def test_a_cold_read_only_cache_says_so(project, source, home, with_mounts):
    (home / ".cache").mkdir()
    project.write({".hookfw.yaml": config(source)})
    command = with_mounts(read_only(home / ".cache"), f"{HOOKFW} install")
    done = run(["sh", "-c", command], project.path)
    assert done.code == 1 and "Cannot write to the cache" in done.err


def test_a_source_that_hangs_leaves_the_guard_on_and_tells_the_user(project, source):
    project.install(config(source))
    project.write({".hookfw.yaml": config(source, "v1.1.0")})
    with silent_remote() as (url, _):
        project.git("config", "--global", f"url.{url}.insteadOf", str(source))
        reply = project.bash("deploy", env=NO_PROXY)
    assert reply.decision == "deny" and "did not answer" in reply.notice, reply.text


@pytest.mark.parametrize(
    ("repo", "rev"),
    [
        ("--upload-pack=touch MARK", "v1.0.0"),
        ("ext::touch MARK", "v1.0.0"),
        ("SOURCE", "--upload-pack=touch MARK"),
        ("SOURCE", "v1.0.0:refs/heads/x"),
    ],
)
def test_a_url_or_rev_is_never_an_option_or_a_command(project, source, tmp_path, repo, rev):
    project.git("config", "--global", "protocol.allow", "always")
    yaml = config(f"'{repo}'", f"'{rev}'").replace("SOURCE", str(source))
    project.write({".hookfw.yaml": yaml.replace("MARK", str(tmp_path / "mark"))})
    for command in ("install", "autoupdate"):
        assert ".hookfw.yaml:" in project.hookfw(command, code=1).err
    assert not (tmp_path / "mark").exists()


@pytest.mark.parametrize("subdir", ["..", "/", "link"])
def test_a_subdir_cannot_leave_the_source(project, source, make_source, subdir):
    (source / "link").symlink_to(make_source(release("outside"), "outside").path)
    project.write({".hookfw.yaml": config(source, f"{source.commit()}\n    subdir: {subdir}")})
    assert "subdir" in project.hookfw("install", code=1).err


@pytest.mark.parametrize("path", ["../guard.py", "link/guard.py"])
def test_an_entry_cannot_leave_the_source(project, source, make_source, path):
    (source / "link").symlink_to(make_source(release("outside"), "outside").path)
    commit = source.commit({".hookfw-hooks.yaml": MANIFEST.replace("guard.py", path)})
    project.write({".hookfw.yaml": config(source, commit)})
    assert ".hookfw-hooks.yaml:3" in project.hookfw("install", code=1).err


def test_an_alias_bomb_is_refused_and_the_guard_stays_on(project, source):
    levels = [f"&a{n + 1} [{', '.join([f'*a{n}'] * 9)}]" for n in range(12)]
    bomb = f"[&a0 x, {', '.join(levels)}]"
    project.install(config(source))
    source.commit({".hookfw-hooks.yaml": bomb}, "v1.1.0")
    assert "aliases expanded" in project.hookfw("autoupdate", code=1).err
    for text in (config(source, "v1.1.0"), f"repos: {bomb}"):
        project.write({".hookfw.yaml": text})
        assert "aliases expanded" in project.hookfw("install", code=1).err
        reply = project.bash("deploy")
        assert reply.decision == "deny" and "aliases expanded" in reply.notice, reply.text


@pytest.mark.parametrize(
    "hook",
    [
        "language: rule, when: {content: '(a+)+$'}, then: ask",
        "language: builtin, entry: block-hardcoded-secrets, "
        "params: {additional_patterns: [{regex: '(a+)+$'}]}",
    ],
)
def test_a_regex_that_never_ends_is_stopped_and_later_guards_run(project, source, hook):
    manifest = f"- {{id: slow, timeout: 0.5, {hook}}}{MANIFEST}"
    project.install(config(source, source.commit({".hookfw-hooks.yaml": manifest}), "all"))
    reply = project.bash(f"echo {'a' * 64}! > notes.txt; deploy")
    assert "release one" in reply.reason and "slow failed: timed out" in reply.notice, reply.text


def test_only_an_event_runs_a_sources_code(project, make_source, home):
    mark = "open(__import__('os').path.expanduser('~/ran'), 'w')\n"
    script = "#!/bin/sh\ntouch ~/ran\n"
    manifest = """
        - {id: py, language: python, entry: 'guard.py:check'}
        - {id: sh, language: script, entry: run, events: [SessionStart, PreToolUse]}
        - {id: line, language: system, entry: touch ~/ran}
    """
    files = dict.fromkeys(["setup.py", "sitecustomize.py", "__init__.py"], mark)
    files |= {"guard.py": f"{mark}def check(ctx): pass", "run": script, ".githooks/x": script}
    source = make_source({".hookfw-hooks.yaml": manifest, **files})
    project.install(config(source, hooks="all"))
    source.commit({"NEWS": ""}, "v1.1.0")
    for command in (["validate"], ["validate", source], ["autoupdate"], ["gc"]):
        project.hookfw(*command)
    assert not (home / "ran").exists()
    project.bash("ls")
    assert (home / "ran").exists()
