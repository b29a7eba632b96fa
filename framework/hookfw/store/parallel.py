"""Run git jobs in parallel. One that fails does not stop the others."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

from hookfw.base.children import FOREVER, Deadline
from hookfw.base.errors import HookfwError
from hookfw.store import staging
from hookfw.store.git import UNATTENDED_SECONDS, Access, CredentialsNeeded

Item = TypeVar("Item")
Value = TypeVar("Value")

DEFAULT_JOBS = 8


def for_each(
    items: Iterable[Item],
    work: Callable[[Item, Access], Value],
    *,
    interactive: bool = False,
    deadline: float | None = None,
    jobs: int | None = None,
    progress: Callable[[Item], None] | None = None,
) -> dict[Item, Value | HookfwError]:
    """Each item's value or error.

    All are tried with prompts off. Those that need a person are then tried again one at a
    time, so that two questions never share the terminal.
    """
    default = FOREVER if interactive else UNATTENDED_SECONDS
    limit = Deadline(default if deadline is None else deadline)
    results: dict[Item, Value | HookfwError] = {}
    waiting = []

    def attempt(item: Item, may_prompt: bool = False) -> Value | HookfwError:
        try:
            return work(item, Access(limit, may_prompt))
        except HookfwError as problem:
            return problem
        except OSError as problem:
            return staging.unwritable(problem)

    def finish(item: Item, result: Value | HookfwError) -> None:
        results[item] = result
        if progress:
            progress(item)

    with ThreadPoolExecutor(jobs or DEFAULT_JOBS) as pool:
        try:
            running = {pool.submit(attempt, item): item for item in items}
            for future in as_completed(running):
                if interactive and isinstance(future.result(), CredentialsNeeded):
                    waiting.append(running[future])
                else:
                    finish(running[future], future.result())
        except BaseException:
            limit.cancel()  # Ctrl-C does not reach a git that has no terminal
            raise
    for item in waiting:
        finish(item, attempt(item, may_prompt=True))
    return results
