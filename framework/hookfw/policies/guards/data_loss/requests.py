"""Requests to a hosting service's API that delete a repository, a release, a project or a store."""

from hookfw.base import globs
from hookfw.policies.guards.data_loss.throwaway import is_test_name
from hookfw.policies.guards.data_loss.tools import HTTP_CLIENTS
from hookfw.shell.effects import Command

# How the path of such a request ends.
_RESOURCES = (
    "repos/*/* repos/*/*/releases/* repos/*/*/releases/assets/*"
    " repositories/*/* projects/* projects/*/releases/* apps/* sites/* databases/* database/*"
    " buckets/* storage/v1/b/* volumes/* droplets/*"
)
_MUTATIONS = ("volumeDelete", "projectDelete", "environmentDelete", "deleteProject")
_THIS_MACHINE = ("localhost", "127.0.0.1", "0.0.0.0", "[::1]")
_SEARCH_PORT = ":9200"  # Elasticsearch and OpenSearch, where the path is an index


def request_loss(command: Command) -> str:
    is_api = command.program not in ("gh", "glab") or command.operands[:1] == ["api"]
    if command.program not in HTTP_CLIENTS.split() or not is_api:
        return ""
    is_delete = any(
        word.rpartition("=")[2].upper() in ("DELETE", "-XDELETE") for word in command.argv
    )
    bodies = (word for word in (*command.argv, command.stdin or "") if "mutation" in word)
    is_mutation = any(name in body for body in bodies for name in _MUTATIONS)
    for url in command.operands:
        has_host = "://" in url or command.program not in ("gh", "glab")
        address = url.split("://")[-1].partition("?")[0]
        host, _, path = address.partition("/") if has_host else ("", "", address)
        names = path.strip("/").split("/")
        if is_delete and host.endswith(_SEARCH_PORT) and len(names) == 1 and not is_test_name(path):
            return "deletes a search index"
        is_hosted = not host.startswith((*_THIS_MACHINE, ":"))
        if is_hosted and (is_mutation or (is_delete and _is_resource(names))):
            return "deletes something hosted, and its data with it"
    return ""


def _is_resource(names: list[str]) -> bool:
    # A variable after `repos` may hold both the owner and the name, so `repos/$R/labels` is none.
    if "repos" in names[:-1] and (after := names[names.index("repos") :])[1].startswith("$"):
        names = after if "".join(after[2:3]).startswith("$") else ["repos", "", *after[1:]]
    patterns = (["**", *resource.split("/")] for resource in _RESOURCES.split())
    return any(globs.sequence_matches(p, names, "**", globs.matches) for p in patterns)
