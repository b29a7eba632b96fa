"""What each session was last told of the plan, so that every one of them hears of a change."""

from __future__ import annotations

import os

from hookfw.base import fastjson, places
from hookfw.model.changes import modes_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.model.plan import Plan

KEPT_SECONDS = 30 * 86_400


class Session:
    """A small file beside the plan: a line that stands for the plan, then what was in force."""

    def __init__(self, plan: Plan, plan_path: str, session_id: str) -> None:
        self._plan = plan
        self._stamp = f"{plan.made_at} {len(plan.weakenings)}".encode()  # a waiver may have ended
        self._path = f"{plan_path}.sessions/{places.key_for(session_id)}"
        try:
            with open(self._path, "rb", buffering=0) as file:
                told = file.read()
        except OSError:
            told = b""
        self._told_stamp: bytes = told.partition(b"\n")[0]
        self._told: bytes = told.partition(b"\n")[2]

    @property
    def is_behind(self) -> bool:
        return self._told_stamp != self._stamp

    @property
    def has_seen_plan(self) -> bool:
        return self._told_stamp.partition(b" ")[0] == self._stamp.partition(b" ")[0]

    def last_told(self) -> tuple[dict[str, str] | None, list[str], bool]:
        """The hooks' modes (None if unknown), the weakenings, and whether its start was seen."""
        try:
            modes, weakenings, was_started = fastjson.loads(self._told.decode() or "null")
        except (ValueError, TypeError):
            return None, [], False
        return modes, weakenings, was_started

    def remember(self, *, starting: bool) -> None:
        """A plain write will do: a torn file only makes the session unknown."""
        was_started = starting or self.last_told()[2]
        told = [modes_of(self._plan.hooks), list(map(str, self._plan.weakenings)), was_started]
        try:
            os.makedirs(os.path.dirname(self._path), 0o700, exist_ok=True)
            with open(self._path, "wb") as file:
                file.write(self._stamp + b"\n" + fastjson.dump_line(told))
            if not self._told_stamp:
                from hookfw.base.files import remove_older

                remove_older(os.path.dirname(self._path), KEPT_SECONDS)
        except OSError:
            pass  # then it is told again, which is the safe side
