"""Signals and the alarm clock, without the slow import of `enum` that `signal` makes."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal as signal
    from collections.abc import Callable
else:
    try:
        import _signal as signal  # private to CPython
    except ImportError:
        import signal


def set_alarm(seconds: float, handler: Callable[..., None] | None = None) -> None:
    """Call `handler` after `seconds`, or end this process if there is none. Zero cancels."""
    if seconds:
        signal.signal(signal.SIGALRM, handler or signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_REAL, seconds)
