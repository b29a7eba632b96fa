"""A source whose commit ids are SHA-256."""

import pytest

from hookfw.store import cache
from support.releases import config, enforced, release


@pytest.fixture
def source(make_source, monkeypatch):
    with monkeypatch.context() as only_there:
        only_there.setenv("GIT_DEFAULT_HASH", "sha256")
        source = make_source(release("one"))
    if len(source.git("rev-parse", "HEAD")) != 64:
        pytest.skip("needs git 2.29")
    return source


def test_it_is_pinned_restored_updated_and_fetched_by_commit(project, source):
    first = source.git("rev-parse", "HEAD")
    project.install(config(source))
    assert first in (project / ".hookfw.lock").read_text()
    project.write({f"{cache.cached_folder(first)}/extra.py": ""})
    assert "was restored" in project.hookfw("install").err

    second = source.commit(release("two"), "v1.1.0")
    project.hookfw("autoupdate", "--freeze")
    assert second in (project / ".hookfw.yaml").read_text() and enforced(project) == "two"
    for rev in (first, f"'{first[:12]}'"):
        project.hookfw("clean")
        project.install(config(source, rev))
        assert enforced(project) == "one"
