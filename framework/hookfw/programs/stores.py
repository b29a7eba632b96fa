"""What is lost when a database, a volume or something hosted is destroyed.

Nothing is, if the call shows that the store is there only for tests or as a cache.
"""

from __future__ import annotations

import os

from hookfw.programs.effects import CONTAINER, HERE, MERGE, Effect
from hookfw.programs.verbs import words_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hookfw.programs.command import Command
    from hookfw.shell.call import Call

_LOSSES = {
    "hosted data": "deletes something hosted, and its data with it",
    "data": "deletes something of which hookfw has no copy",
    "key": "replaces or revokes a key that others may be using",
    "payment": "moves or stops real money",
    "infrastructure": "changes live infrastructure unconfirmed, and can delete parts of it",
}
_ENDPOINT_OPTIONS = ("--endpoint-url", "--endpoint", "--context", "--kube-context")
_LOCAL_CLUSTERS = ("kind-", "k3d-", "minikube", "docker-desktop", "rancher-desktop", "orbstack")
_LOOPBACK_NAMES = ("localhost", "0.0.0.0", "::1", "host.docker.internal")

_TEST_WORDS = set(words_in("test tests testing testdb pytest e2e ci tmp temp scratch"))
_LIVE_WORDS = {"prod", "production", "live"}
_CACHE_WORDS = {"cache", "caches", "modules", "buildkit", "buildx", "venv"}
_DATABASE_OPTIONS = (
    "-d -D --dbname --database --db --url --uri --db-url --database-url -database -url"
)
_DATABASE_VARIABLES = ("DATABASE", "DATABASE_URL", "DATABASE_URI", "DB_URL", "DB_NAME", "_DB")
_SETTINGS_OPTIONS = (
    "-e --env --environment --settings --env-file --config -c -n --name --connection --dataSource"
    " --project-name --namespace --app"
)
_SETTINGS_VARIABLES = ("_ENV", "ENVIRONMENT", "SETTINGS_MODULE", "PROJECT_NAME", "COMPOSE_FILE")
_COMPOSE_FILES = [
    f"{prefix}compose{middle}.{suffix}"
    for prefix in ("", "docker-")
    for middle in ("", ".override")
    for suffix in ("yaml", "yml")
]
_COST, _WORD_COST = 100, 20  # of the call's budget of work


def loss_of(command: Command, what: str, names: list[str]) -> str:
    """Return what a row's `destroys` loses, as the end of a sentence, or "" for nothing."""
    command.charge(_COST + _WORD_COST * len(command.argv))
    if what == "app database":
        return "" if uses_test_data(command) else "empties or resets a database"
    if what in ("database", "schema"):
        return "" if uses_test_data(command, names[-1:]) else "drops a database"
    if what == "volume":
        is_spare = _are_throwaway_volumes(command, names)
        return "" if is_spare else "removes volumes, and the data in them"
    if what in _LOSSES:
        return "" if is_emulated(command) else _LOSSES[what]
    return f"destroys {what or 'data'}"


def effects_for(command: Command, what: str, target: str) -> list[Effect]:
    """Return the effect of a merge, or of destroying `what`. There is none if that is empty."""
    if what == MERGE:
        return [Effect("publishes", command, MERGE, target)]
    if not what:
        return []
    return [Effect("destroys", command, what, target, lambda: loss_of(command, what, []))]


def is_loopback(host: str) -> bool:
    """Whether a host's name leads to this machine. `.test` is kept for local use."""
    is_address = host.startswith("127.") and host.replace(".", "").isdigit()
    return is_address or host in _LOOPBACK_NAMES or host.endswith((".localhost", ".test"))


def is_emulated(command: Command) -> bool:
    """Whether a cloud's or a cluster's tool is pointed at a stand-in on this machine."""
    endpoints = command.arguments.possible_values(*_ENDPOINT_OPTIONS)
    if not endpoints and command.program == "aws":
        endpoints = [command.env.get("AWS_ENDPOINT_URL", "")]
    for endpoint in endpoints:
        host = endpoint.split("://")[-1].partition("/")[0].partition(":")[0]
        if is_loopback(host) or endpoint.startswith(_LOCAL_CLUSTERS):
            return True
    return "--local" in command.argv


def is_production(command: Command) -> bool:
    """Whether the call names its database, host, settings or carrier as production."""
    names = list(_variables(command).values())
    for each in (*command.carriers, command):
        names += [word for word in each.argv[1:] if " " not in word or "dbname=" in word]
    words = _stems_in(" ".join(names))
    return bool(words & _LIVE_WORDS) and not words & {"non", "pre"}


def is_test_name(name: str) -> bool:
    """Whether a name is for tests, as `shop_test` is. Of a URL or a path, the last part counts."""
    if "://" in name:
        name = name.partition("://")[2].partition("?")[0].partition("/")[2]
    words = _stems_in(os.path.basename(name))
    return name == ":memory:" or bool(words & _TEST_WORDS and not words & _LIVE_WORDS)


def _stems_in(name: str) -> set[str]:
    return {word.rstrip("0123456789") for word in words_in(name)}


def in_test_container(command: Command) -> bool:
    launches = (launch for carrier in command.carriers for launch in carrier.launches)
    return any(one.place == CONTAINER and is_test_name(one.destination) for one in launches)


def uses_test_data(command: Command, named: Sequence[str] = ()) -> bool:
    """Whether the command's database is one for tests.

    A database that the call names decides. Failing that, its settings or its container do.
    """
    variables = _variables(command)
    databases = [*named, *command.arguments.possible_values(*_DATABASE_OPTIONS.split())]
    if not databases:
        databases = [value for key, value in variables.items() if key.endswith(_DATABASE_VARIABLES)]
    if in_test_container(command) or _are_made_by_call(databases, command):
        return True
    if any(is_test_name(name) or ":/tmp/" in name.replace("///", "") for name in databases):
        return True
    if any(name not in ("", "default") and not name.endswith(".ts") for name in databases):
        return any(map(_is_test_project, command.carriers))
    if _has_test_settings(command, variables):
        return True
    return any(map(_is_test_project, [*command.carriers, command]))


def _has_test_settings(command: Command, variables: dict[str, str]) -> bool:
    settings = [value for key, value in variables.items() if key.endswith(_SETTINGS_VARIABLES)]
    starter: Command | None = command
    while starter:
        settings += starter.arguments.possible_values(*_SETTINGS_OPTIONS.split())
        starter = starter.parent
    chosen = [name for name in settings if " " not in name and is_test_name(name)]
    if command.program != "artisan":
        return bool(chosen)
    # Without a file of that name, Laravel falls back to `.env`.
    files = (f"{command.cwd}/.env.{name}" for name in chosen)
    return any(command.site.call.world.may_assume() and os.path.lexists(file) for file in files)


def _variables(command: Command) -> dict[str, str]:
    """Return those that are set for it or a carrier, and its words such as `RAILS_ENV=test`."""
    variables: dict[str, str] = {}
    for each in (*command.carriers, command):
        variables |= each.env
        words = [value for _, value in each.options]
        if each is command:
            words += each.operands
        for word in words:
            name, _, value = word.partition("=")
            if name.isupper() and name.isidentifier():
                variables[name] = value
    return variables


def _are_made_by_call(names: Sequence[str], command: Command) -> bool:
    """Whether an earlier step of the call creates each of these databases or volumes."""
    made = command.site.call.once(_first_made)
    position = 0 if command.origin else command.position
    return bool(names) and all(made.get(name, position) < position for name in names)


def _first_made(call: Call) -> dict[str, int]:
    return {
        step.argv[-1]: step.position
        for step in reversed(call.commands)
        for effect in step.file_effects
        if effect.how == "creates" and effect.what in ("database", "volume")
    }


def is_compose(command: Command) -> bool:
    return command.program.endswith("compose") or "compose" in command.operands[:1]


def _is_test_project(command: Command) -> bool:
    """Whether it is Compose, with a project or a file that is named for tests."""
    if not is_compose(command):
        return False
    names = command.values("-p", "--project-name") or command.values("-f", "--file")
    return any(map(is_test_name, names))


def _are_throwaway_volumes(command: Command, names: list[str]) -> bool:
    if names and all(is_test_name(name) or _CACHE_WORDS & _stems_in(name) for name in names):
        return True
    if "volume" in command.argv:
        return _are_made_by_call(names, command)
    return uses_test_data(command) or (is_compose(command) and _has_no_volumes(command))


def _has_no_volumes(compose: Command) -> bool:
    """Whether the Compose files are here, and neither name a volume nor draw on other files."""
    folder = compose.path(".")
    is_other_project = compose.has("-p", "--project-name", "--project-directory")
    if not folder or compose.place != HERE or is_other_project or "COMPOSE_FILE" in compose.env:
        return False
    names = list(filter(None, compose.values("-f", "--file"))) or _COMPOSE_FILES
    text = "".join(compose.world.read_text(os.path.join(folder, name)) or "" for name in names)
    return bool(text) and not any(key in text for key in ("volumes", "include", "extends"))
