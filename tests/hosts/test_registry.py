"""A host is its folder and one line in the registry."""

import os
import re
from pathlib import Path

import pytest

import hookfw
from hookfw.hosts import HOST_NAMES, get_host, settings_folders

PACKAGE = Path(hookfw.__file__).parent
# Replay reads Claude Code's transcripts, and hooks that are programs speak its protocol.
MAY_IMPORT = {"claude": {"replay/history.py", "languages/claude_protocol.py"}}
# hookfw is also a plugin of Claude Code, and any module may ask this one about that.
PLUGIN_IMPORT = re.compile(r"from hookfw\.hosts\.claude( import plugin$|\.plugin import)", re.M)


@pytest.mark.parametrize("name", HOST_NAMES)
def test_only_a_hosts_own_folder_imports_it(name):
    pattern = re.compile(rf"hookfw\.hosts(\.| import ){name}\b")
    importers = {
        str(path.relative_to(PACKAGE))
        for path in PACKAGE.rglob("*.py")
        if not path.is_relative_to(PACKAGE / "hosts" / name)
        if pattern.search(PLUGIN_IMPORT.sub("", path.read_text()))
    }
    assert importers <= MAY_IMPORT.get(name, set())


@pytest.mark.parametrize("name", HOST_NAMES)
def test_protect_hooks_knows_every_file_that_install_writes(name):
    host = get_host(name)
    assert host.folder in settings_folders()
    for path in host.settings_files("/project", "/clone").values():
        assert os.path.basename(path) in host.folder.files
