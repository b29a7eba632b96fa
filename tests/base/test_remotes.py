import subprocess

import pytest

from hookfw.base.remotes import clone_origin, url_matches
from hookfw.base.worktree import find_worktree

ACME = ["https://github.com/acme/*", "git@github.com:acme/*.git", "github.com/acme/*"]


@pytest.mark.parametrize("pattern", ACME)
def test_every_spelling_of_a_repository_matches_and_no_lookalike_does(pattern):
    same = [
        "https://github.com/acme/api",
        "https://GitHub.com/acme/api.git/",
        "git@github.com:acme/api.git",
        "ssh://git@github.com:22/acme/group/api.git",
    ]
    others = [
        "",
        "github.com/acme/api",
        "https://github.com/acme",
        "https://github.com/acme-evil/api",
        "https://github.com.example.org/acme/api",
        "https://github.com@example.org/acme/api",
        "https://example.org/github.com/acme/api",
        "example.org:x@github.com:acme/api",
        "https://github.com/acme/../evil/api",
        "https://github.com/acme/%2E%2e/evil/api",
    ]
    assert [url for url in same + others if url_matches(url, [pattern])] == same


def test_a_star_in_the_host_stays_there_and_folders_match_too():
    assert url_matches("git@git.acme.example:a/b", ["https://*.acme.example/*"])
    assert not url_matches("https://example.org/x.acme.example/b", ["https://*.acme.example/*"])
    assert url_matches("file:///srv/git/api.git", ["/srv/git/*"])
    assert not url_matches("/srv/git/../other", ["/srv/git/*"])


def test_the_origin_comes_without_credentials(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    worktree = find_worktree(str(tmp_path))
    assert clone_origin(worktree) == clone_origin(None) == ""
    for url, public in {
        "https://me:p@ss@example.org/a/b.git?token=1": "https://example.org/a/b.git",
        "git@example.org:a/b.git": "git@example.org:a/b.git",
        "https://me:pass/word@example.org/a/b.git": "",
        "https://example.org#@github.com/acme/api": "",
    }.items():
        subprocess.run(["git", "-C", tmp_path, "config", "remote.origin.url", url], check=True)
        assert clone_origin(worktree) == public
