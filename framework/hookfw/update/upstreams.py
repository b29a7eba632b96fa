"""The sources' repositories, asked each question once however many projects use them."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from threading import Lock
from typing import Any, TypeVar

from hookfw.base.errors import HookfwError
from hookfw.store import addresses
from hookfw.store.fetching import fetch
from hookfw.store.git import Access, CredentialsNeeded
from hookfw.store.remote import Refs, read_refs
from hookfw.store.repository import Repository, scratch_repository
from hookfw.store.request import Fetched, SourceRequest
from hookfw.store.sources import from_cache

Answer = TypeVar("Answer")


class Upstreams:
    """Lasts for one command, and is shared by its threads. A failure is remembered too."""

    def __init__(self) -> None:
        self._answers: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, Lock] = {}

    def refs(self, url: str, access: Access) -> Refs:
        return self._once((read_refs, url), access, lambda: read_refs(url, access))

    def ask(
        self,
        url: str,
        access: Access,
        question: Callable[[Repository, Any], Answer],
        about: Hashable,
    ) -> Answer:
        """Call a method of `Repository`, for what a list of refs cannot tell."""

        def answer() -> Answer:
            with scratch_repository(url, access) as repository:
                return question(repository, about)

        return self._once((question, url, about), access, answer)

    def fetched(self, source: SourceRequest, access: Access) -> Fetched:
        source = replace(source, repo=addresses.locate(source.repo, source.base), base="")
        return self._once(source, access, lambda: from_cache(source) or fetch(source, access))

    def _once(self, key: Hashable, access: Access, work: Callable[[], Answer]) -> Answer:
        with self._locks.setdefault(key, Lock()):
            may_retry = access.may_prompt and isinstance(self._answers.get(key), CredentialsNeeded)
            if key not in self._answers or may_retry:
                try:
                    self._answers[key] = work()
                except CredentialsNeeded as problem:  # a person is asked only once
                    final = HookfwError(problem.message, problem.place, problem.hint)
                    self._answers[key] = final if access.may_prompt else problem
                except HookfwError as problem:
                    self._answers[key] = problem
            answer: Answer | HookfwError = self._answers[key]
        if isinstance(answer, HookfwError):
            raise answer
        return answer
