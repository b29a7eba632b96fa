"""A copy-on-write /etc in a mount namespace, so that no test touches the machine's own."""

import ctypes
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

NEW_MOUNT_NAMESPACE = 0x20000
NOBODY = 65534


def _mount(*words, **options):
    return subprocess.run(["mount", "-n", *map(str, words)], capture_output=True, **options)


@contextmanager
def private_etc(scratch):
    """Move this thread, and so all that it starts, into the namespace for the block."""
    if sys.platform != "linux" or os.geteuid():
        pytest.skip("needs root on Linux, for a mount namespace")
    libc, folder = ctypes.CDLL(None), os.getcwd()
    with open("/proc/thread-self/ns/mnt") as outside:
        if libc.unshare(NEW_MOUNT_NAMESPACE):
            pytest.skip("needs mount namespaces")
        try:
            _mount("--make-rprivate", "/", check=True)
            for name in ("upper", "work"):
                (scratch / name).mkdir(parents=True)
            layers = f"lowerdir=/etc,upperdir={scratch}/upper,workdir={scratch}/work"
            if _mount("-t", "overlay", "overlay", "-o", layers, "/etc").returncode:
                pytest.skip("needs overlay mounts")
            yield
        finally:
            assert libc.setns(outside.fileno(), NEW_MOUNT_NAMESPACE) == 0
            os.chdir(folder)


def show_to_all(*folders):
    """In the namespace, replace each closed folder above these with one that holds only them."""
    handles = {Path(one).resolve(): os.open(one, os.O_RDONLY) for one in folders}
    for folder, handle in sorted(handles.items()):
        for parent in reversed(folder.parents):
            if parent.exists() and not parent.stat().st_mode & 0o001:
                _mount("-t", "tmpfs", "-o", "mode=755", "tmpfs", parent, check=True)
        if not folder.exists():
            folder.mkdir(parents=True)
            source = f"/proc/self/fd/{handle}"
            _mount("--no-canonicalize", "--bind", source, folder, pass_fds=[handle], check=True)
        os.close(handle)
