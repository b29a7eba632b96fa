"""What the tests that drive a real agent client need of the machine."""

import functools
import os
import shutil
import subprocess
from unittest import mock

import pytest

# As they were before any test changed them.
_HOME, _PATH = os.path.expanduser("~"), os.environ.get("PATH", os.defpath)
_UNSHARE = shutil.which("unshare")


def callers_home():
    """For downloads: npm and pip keep their registry settings in the real HOME."""
    return mock.patch.dict(os.environ, HOME=_HOME, PATH=_PATH)


def unshare_network():
    """The words before a command that give it a network of its own, with only loopback."""
    as_user = [] if os.geteuid() == 0 else ["--map-current-user", "--keep-caps"]
    return [_UNSHARE, "--net", *as_user]


@functools.cache
def _has_namespaces():
    probe = [*unshare_network(), "/bin/true"]
    return _UNSHARE and subprocess.run(probe, capture_output=True).returncode == 0


def require_sandbox():
    if not shutil.which("npm", path=_PATH):
        pytest.skip("needs npm to install the client")
    if not _has_namespaces():
        pytest.skip("needs network namespaces (unshare --net)")
