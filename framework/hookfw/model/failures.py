"""How a hook fails, and the time limit for those that run inside dispatch."""

from __future__ import annotations

from hookfw.base.signals import set_alarm


class HookFailure(Exception):
    """One line for the user, and the detail (a traceback, stderr) for the log."""

    def __init__(self, summary: str, detail: str = "") -> None:
        super().__init__(summary)
        self.summary = summary
        self.detail = detail

    @classmethod
    def of(cls, error: BaseException) -> HookFailure:
        if isinstance(error, HookFailure):
            return error
        import traceback

        detail = "".join(traceback.format_exception(error))
        if isinstance(error, OutOfTime):
            return cls(str(error), detail)
        return cls(f"{type(error).__name__}: {error}".removesuffix(": "), detail)


class OutOfTime(BaseException):
    """Not an Exception, so that no hook's own handler swallows it."""


class TimeLimit:
    """Interrupts the block, a regular expression that never ends included."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds

    def __enter__(self) -> None:
        set_alarm(self._seconds, self._expire)

    def __exit__(self, *_: object) -> None:
        set_alarm(0)

    def _expire(self, *_: object) -> None:
        raise OutOfTime(f"timed out after {self._seconds:g} s")
