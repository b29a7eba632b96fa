"""Waiting for git and the package installers, without ever waiting for good."""

import math
import os
import re
import signal
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass

from hookfw.base.text import one_line

POLL_SECONDS = 0.1
UNATTENDED_SECONDS = 600.0
URL_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")
URL_QUERY = re.compile(r"(://[^\s?]*)\?[^\s']*")


class Deadline:
    """A moment that several threads work to. Cancelling it stops them all."""

    def __init__(self, seconds: float | None) -> None:
        self._moment = math.inf if seconds is None else time.monotonic() + seconds

    def cancel(self) -> None:
        self._moment = -math.inf

    @property
    def passed(self) -> bool:
        return time.monotonic() >= self._moment


@dataclass(frozen=True)
class Finished:
    code: int
    out: str
    err: str


def wait(
    process: "subprocess.Popen[bytes]", deadline: Deadline, silence: float | None = None
) -> Finished:
    """Raises TimeoutError at the deadline, or after `silence` seconds with no output."""
    try:
        out, err = _read_output(process, deadline, silence)
    except BaseException:
        _kill(process)
        raise
    return Finished(process.wait(), os.fsdecode(out), os.fsdecode(err))


def without_secrets(text: str) -> str:
    """Text with the user, password and query taken out of each URL in it."""
    return URL_QUERY.sub(r"\1", URL_CREDENTIALS.sub("", text))


def last_lines(text: str, count: int) -> list[str]:
    lines = [line for line in without_secrets(text).splitlines() if line.strip()]
    return [one_line(line) for line in lines[-count:]]


def _read_output(
    process: "subprocess.Popen[bytes]", deadline: Deadline, silence: float | None
) -> tuple[bytes, bytes]:
    heard, patience = 0, Deadline(silence)
    while not (deadline.passed or patience.passed):
        had_ended = process.poll() is not None
        try:
            return process.communicate(timeout=POLL_SECONDS)
        except subprocess.TimeoutExpired as so_far:
            out, err = so_far.stdout or b"", so_far.stderr or b""
        if had_ended:
            return out, err  # something it left running, such as an ssh master, holds the pipes
        if len(out) + len(err) > heard:
            heard, patience = len(out) + len(err), Deadline(silence)
    raise TimeoutError


def _kill(process: "subprocess.Popen[bytes]") -> None:
    # One that shares our terminal leads no group; git passes SIGTERM on to its helpers.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.terminate()
    process.wait()
