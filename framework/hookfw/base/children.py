"""Child processes with a deadline. Whatever one does, dispatch still gets to answer.

This forks rather than using `subprocess`: a Python hook then needs no second interpreter, and
inherits what is already known of the event.
"""

from __future__ import annotations

import os
import select
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

OUTPUT_LIMIT = 128 << 20
SIGKILL = 9


class Child:
    """Runs `main` in a session of its own, with pipes for its standard streams."""

    def __init__(self, main: Callable[[], object]) -> None:
        self.stdout, self.stderr = bytearray(), bytearray()
        self.exit_code: int | None = None
        self.failure = ""  # why we stopped it
        self.ended_at = 0.0
        (stdin, feed), (out, stdout), (err, stderr) = os.pipe(), os.pipe(), os.pipe()
        self._pid = os.fork()
        if self._pid == 0:
            _become(main, stdin, stdout, stderr)
        for descriptor in (stdin, stdout, stderr):
            os.close(descriptor)
        for descriptor in (feed, out, err):
            os.set_blocking(descriptor, False)
        self._feed: int | None = feed
        self._outputs = {out: self.stdout, err: self.stderr}

    def send(self, data: bytes, seconds: float, *, more: bool = False) -> None:
        """Give it input and start the clock. With `more`, its input stays open."""
        self._unsent, self._more = memoryview(data), more
        self._seconds, self._deadline = seconds, time.monotonic() + seconds
        self._write()

    def wait(self, others: Iterable[Child] = (), *, for_line: bool = False) -> None:
        """Until it ends, or has printed a line. `others` are kept going meanwhile."""
        children = {self, *others}
        try:
            while self.exit_code is None and not (for_line and self.stdout.endswith(b"\n")):
                self._serve([child for child in children if child.exit_code is None])
        except KeyboardInterrupt:  # in sessions of their own, they never see it
            for child in children:
                child.stop()
            raise

    @staticmethod
    def _serve(running: list[Child]) -> None:
        poll = select.poll()
        for child in running:
            child._register(poll)
        # Not until its pipes close: something that it left running may hold them.
        poll.poll(20 if all(child._outputs for child in running) else 1)
        for child in running:
            child._step()

    @property
    def ending(self) -> str:
        code = self.exit_code or 0
        return f"ended by signal {-code}" if code < 0 else f"ended with exit code {code}"

    def stop(self, failure: str = "") -> None:
        """Kill it, and all that it started."""
        if self.exit_code is None:
            self.failure = failure
            for kill in (os.killpg, os.kill):  # it may not lead its own group yet
                try:
                    kill(self._pid, SIGKILL)
                except OSError:
                    pass
            self._ended(os.waitpid(self._pid, 0)[1])

    def release(self) -> None:
        """Close its pipes, and leave it to end by itself."""
        self._close_feed()
        while self._outputs:
            os.close(self._outputs.popitem()[0])

    def _register(self, poll: select.poll) -> None:
        for descriptor in self._outputs:
            poll.register(descriptor, select.POLLIN)
        if self._feed is not None and self._unsent:
            poll.register(self._feed, select.POLLOUT)

    def _step(self) -> None:
        self._write()
        ended, status = os.waitpid(self._pid, os.WNOHANG)
        for descriptor in list(self._outputs):
            self._read(descriptor)
        if ended:
            self._ended(status)
        elif time.monotonic() > self._deadline:
            self.stop(f"timed out after {self._seconds:g} s")
        elif self._overflowing:
            self.stop(f"printed over {OUTPUT_LIMIT >> 20} MB")

    @property
    def _overflowing(self) -> bool:
        return len(self.stdout) + len(self.stderr) > OUTPUT_LIMIT

    def _write(self) -> None:
        try:
            while self._feed is not None and self._unsent:
                self._unsent = self._unsent[os.write(self._feed, self._unsent) :]
        except BlockingIOError:
            return
        except BrokenPipeError:
            self._close_feed()  # it need not read the event
        if not self._more:
            self._close_feed()

    def _read(self, descriptor: int) -> None:
        try:
            while chunk := os.read(descriptor, 1 << 16):
                self._outputs[descriptor] += chunk
                if self._overflowing:
                    return
        except BlockingIOError:
            return
        os.close(descriptor)
        del self._outputs[descriptor]

    def _close_feed(self) -> None:
        if self._feed is not None:
            os.close(self._feed)
            self._feed = None

    def _ended(self, status: int) -> None:
        self.exit_code = os.waitstatus_to_exitcode(status)
        self.ended_at = time.monotonic()
        self.release()


def _become(main: Callable[[], object], *streams: int) -> None:
    """Never returns: nothing of the parent's work may go on in the child."""
    exit_code = 1
    try:
        os.setsid()
        for number, descriptor in enumerate(streams):
            os.dup2(descriptor, number)
        os.closerange(3, 1024)
        # New objects: the inherited ones may hold text that the parent has yet to print.
        sys.stdout, sys.stderr = (
            open(number, "w", 1, "utf-8", "backslashreplace", closefd=False)  # noqa: SIM115
            for number in (1, 2)
        )
        main()
        sys.stdout.flush()
        exit_code = 0
    except BaseException as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr)
    finally:
        os._exit(exit_code)
