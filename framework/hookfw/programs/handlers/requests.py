"""What an HTTP request deletes, revokes or merges, whichever client sends it."""

from __future__ import annotations

from hookfw.base import fastjson, globs
from hookfw.programs.effects import BRANCH, CONTAINER, MERGE, REMOTE, Effect
from hookfw.programs.handlers.http import UNKNOWN_HOST, host_of
from hookfw.programs.stores import effects_for, is_compose, is_loopback, is_test_name
from hookfw.programs.verbs import meaning_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hookfw.programs.command import Command
    from hookfw.programs.matching import Match

_METHODS = ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE")
_METHOD_OPTIONS = ("-X", "--request", "--method", "-m")
_OVERRIDES = ("method-override:delete", "_method=delete")  # a POST that servers take for a DELETE
_BODY_OPTIONS = ("-d", "--data", "--json", "-F", "--form", "--post-", "--body", "--input")
_FIELD_OPTIONS = ("-f", "--field", "--raw-field")
# On a forge, these are put back in a moment or made again.
_FORGE_LABELS = (
    "labels reactions comments notes assignees requested_reviewers caches runs subscription"
    " starred following lock reviews sub_issue artifacts"
)
_FORGE_PATHS = {"repos", "issues", "merge_requests", "starred", "following"}
_MERGES = (
    "*/pulls/*/merge",
    "*/merge_requests/*/merge",
    "*/pullrequests/*/merge",
    "*repos/*/merges",
)
_SEARCH_PORT = ":9200"  # Elasticsearch and OpenSearch, where the path is an index
_SQL_ENDINGS = ("/query", "/sql", "/exec", "/execute", "/statements", ":8123")
_ECHO_HOSTS = ("httpbin.org", "postman-echo.com", "jsonplaceholder.typicode.com", "reqres.in")
_MOST_URLS = 50


def of_client(match: Match) -> list[Effect]:
    """Return the effects of a client that is given whole URLs."""
    command = match.command
    if command.has("--unix-socket"):
        return []
    words = [*match.operands, *command.values("--url", "--uri")]
    urls = [word for word in words if word.upper() not in _METHODS]
    # Beside a URL, any other word is a field of the request or an option's value.
    urls = [url for url in urls if "://" in url.partition("=")[0]] or urls[:1]
    return _effects_of_all(command, urls)


def of_api_client(match: Match) -> list[Effect]:
    """Return the effects of a client that is given paths on its own service, as `gh api` is."""
    urls = [url if "://" in url else f"api/{url.lstrip('/')}" for url in match.names[:1]]
    return _effects_of_all(match.command, urls)


def _effects_of_all(command: Command, urls: Sequence[str]) -> list[Effect]:
    method, body = _method(command), [*command.argv[1:], command.stdin or ""]
    for url in urls[:_MOST_URLS]:
        if effects := effects_of_request(command, method, url, body):
            return effects
    return []


def _method(command: Command) -> str:
    packed = [word.lower().replace(" ", "") for word in command.argv]
    if any(word.endswith(_OVERRIDES) for word in packed):
        return "DELETE"
    options = command.arguments.possible_values(*_METHOD_OPTIONS)
    for word in (*reversed(options), *command.operands[:2]):
        if word.upper() in _METHODS:
            return word.upper()
    names = command.arguments.names
    has_body = any(name.startswith(_BODY_OPTIONS) for name in names)
    has_fields = command.has(*_FIELD_OPTIONS) or any("=" in word for word in command.operands[1:])
    return "POST" if (has_body or has_fields) and not command.has("-G", "--get") else "GET"


def effects_of_request(command: Command, method: str, url: str, body: list[str]) -> list[Effect]:
    """Return what one request does that cannot be taken back. `body` has each text it may send."""
    if method in ("GET", "HEAD", "OPTIONS"):
        return []
    location = url.split("://")[-1].partition("?")[0].rstrip("/")
    address, _, path = location.partition("/")
    names = path.split("/")
    is_index = address.endswith(_SEARCH_PORT) and not is_test_name(names[0])
    if is_index and names[1:] == ([] if method == "DELETE" else ["_delete_by_query"]):
        return [Effect("destroys", command, "search index", path, "empties a search index")]
    if _is_harmless_host(host_of(url), command):
        return []
    if method == "DELETE":
        return [] if _is_forge_label(names) else effects_for(command, "hosted data", path)
    if any(globs.matches(pattern, f"/{path}") for pattern in _MERGES):
        return effects_for(command, MERGE, path)
    if "/git/refs/" in path and method == "PATCH":
        return _moved_ref(command, path.partition("/git/refs/")[2], " ".join(body))
    if path.startswith("repos/") and "/contents/" in path and method == "PUT":  # it is a commit
        branches = [word.removeprefix("branch=") for word in body if word.startswith("branch=")]
        return [Effect("publishes", command, BRANCH, branch) for branch in branches]
    if "graphql" in url or "gql" in url:
        return effects_of_mutation(command, " ".join(body))
    if location.endswith(_SQL_ENDINGS):
        from hookfw.programs.handlers.databases import effects_of_sql, is_sql

        return effects_of_sql(command, list(filter(is_sql, map(_query_in, body))))
    # Many APIs end the path with the verb, as in `/zones/1/purge_cache` and `/keys/1/rotate`.
    for noun in ("", *names[-3:-1]):
        if what := meaning_of([f"{names[-1]} {noun}"]):
            return effects_for(command, what, path)
    return []


def _is_harmless_host(host: str, command: Command) -> bool:
    """Whether a host is this machine, a Compose service beside the caller, or keeps nothing."""
    if host in _ECHO_HOSTS:
        return True
    if command.place == REMOTE:
        return False
    in_compose = command.place == CONTAINER and any(map(is_compose, command.carriers))
    return is_loopback(host) or (in_compose and "." not in host and host != UNKNOWN_HOST)


def _query_in(text: str) -> str:
    """Return the `query`, `sql` or `statement` of a JSON body, or else the text itself."""
    try:
        fields = fastjson.loads(text) if text.startswith("{") else {}
    except ValueError:
        return ""
    return str(fields.get("query") or fields.get("sql") or fields.get("statement") or text)


def _is_forge_label(names: list[str]) -> bool:
    """Whether the path leads to a label or the like on a forge."""
    last_names = names[-3:] if "starred" in names else names[-2:]
    return not _FORGE_PATHS.isdisjoint(names) and any(
        name in _FORGE_LABELS.split() for name in last_names
    )


def _moved_ref(command: Command, ref: str, body: str) -> list[Effect]:
    packed = "".join(letter for letter in body.lower() if letter.isalpha())
    if "forcetrue" not in packed:
        return [Effect("publishes", command, BRANCH, ref.removeprefix("heads/"))]
    loss = "forces a ref on the server, which can drop other people's commits"
    return [Effect("destroys", command, "remote branch", ref, loss)]


def effects_of_mutation(command: Command, text: str) -> list[Effect]:
    """Return what a GraphQL mutation does, by the names of the fields that it calls."""
    if "mutation" not in text:
        return []
    import re

    fields = text.partition("mutation")[2].partition("{")[2][:20_000]
    for name in re.findall(r"\b(\w{1,60})\s*\([^)]*", fields):
        what = MERGE if name == "enablePullRequestAutoMerge" else meaning_of([name])
        if what:
            return effects_for(command, what, name)
    return []
