"""Random trees, random damage, undo: every byte and mode is back, and .git is as it was."""

import os
import random
import shutil
import sys

import pytest

from support.undoing import Call, files_in, undo

NAMES = ["a.txt", "b c", "-rf", "new\nline", "日本", "*", 'q"\\', ":(top)x", "tab\t", "x.secret"]
NAMES += [os.fsdecode(b"\xff\xfe")] * (sys.platform == "linux")
FOLDERS = ["", "src/", "src/deep er/", "-d/"]


def put(rng, path, modes):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    if rng.random() < 0.15:
        path.symlink_to(rng.choice(["a.txt", "nowhere", "."]))
    else:
        path.write_bytes(rng.randbytes(rng.choice([0, 5, 5, 70_000])))
        path.chmod(rng.choice(modes))


def scatter(rng, project, count, modes=(0o644, 0o755)):
    for _ in range(count):
        put(rng, project / (rng.choice(FOLDERS) + rng.choice(NAMES)), modes)


def damage(rng, project):
    path = project / rng.choice(sorted(files_in(project)) or ["none"])
    is_file = path.is_file() and not path.is_symlink()
    match rng.randrange(9):
        case 0:
            path.unlink(missing_ok=True)
        case 1 if is_file:  # in place, with the same size and time
            was = path.stat()
            path.write_bytes(rng.randbytes(was.st_size))
            os.utime(path, ns=(was.st_atime_ns, was.st_mtime_ns - 10**10))
        case 2 if is_file:
            path.write_bytes(b"")
        case 3 if is_file:
            path.chmod(path.stat().st_mode ^ 0o111)
        case 4:
            shutil.rmtree(project / rng.choice(FOLDERS[1:]), ignore_errors=True)
        case 5 if is_file:
            path.rename(path.with_name("moved"))
        case 6:
            git = ["reset --hard", "reset --hard old", "clean -fdx", "stash -u", "checkout -f old"]
            project.git(*rng.choice(git).split())
        case 7:
            project.commit()
        case _:
            scatter(rng, project, 3)


@pytest.mark.parametrize("seed", range(int(os.environ.get("UNDO_SEEDS", 20))))
def test_undo_restores_every_file(project, seed):
    rng = random.Random(seed)
    os.umask(0o022)
    scatter(rng, project, 10)
    project.commit({".gitignore": "*.secret\n"}, tag="old")
    scatter(rng, project, 10)
    project.commit()
    for _ in range(2):
        scatter(rng, project, 4)
        project.git("add", "-A")
        scatter(rng, project, 8)
        for name in files_in(project):
            if name.endswith(".secret") and not (project / name).is_symlink():
                (project / name).chmod(0o644 if project.git("ls-files", "*.secret") else 0o600)
        before = files_in(project)
        call = Call(project, "./script")
        for _ in range(rng.randint(1, 6)):
            damage(rng, project)
        damaged, repository = files_in(project), files_in(project / ".git")
        call.end()
        if before.items() <= damaged.items():
            continue
        undo_id = undo(project, "--json")["undo_id"]
        assert files_in(project) == damaged | before
        assert files_in(project / ".git") == repository
        if undo_id:
            undo(project, undo_id)
            assert files_in(project) == before | damaged
