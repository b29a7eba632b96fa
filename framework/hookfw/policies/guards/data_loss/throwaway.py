"""Telling from a call that the database or volume it clears is there only for tests."""

import os
from collections.abc import Iterator, Sequence

from hookfw.base import live_state
from hookfw.policies.guards.data_loss.elsewhere import Step
from hookfw.policies.guards.data_loss.patterns import values
from hookfw.policies.guards.data_loss.tools import tool_name
from hookfw.policies.guards.reach import once
from hookfw.shell.effects import Command, Effects

TEST_WORDS = frozenset(
    ("test", "tests", "testing", "testdb", "pytest", "e2e", "ci", "tmp", "temp", "scratch")
)
LIVE_WORDS = frozenset(("prod", "production", "live"))
_DATABASE_OPTIONS = (
    "-d -D --dbname --database --db --url --uri --db-url --database-url -database -url"
)
_DATABASE_VARIABLES = ("DATABASE", "DATABASE_URL", "DATABASE_URI", "DB_URL", "DB_NAME", "_DB")
_SETTINGS_OPTIONS = (
    "-e --env --environment --settings --env-file --config -c -n --name --connection --dataSource"
    " --project-name --namespace --app"
)
_SETTINGS_VARIABLES = ("_ENV", "ENVIRONMENT", "SETTINGS_MODULE", "PROJECT_NAME", "COMPOSE_FILE")


def words_in(name: str) -> set[str]:
    spaced = "".join(c if c.isalnum() else " " for c in name.lower())
    return {word.rstrip("0123456789") for word in spaced.split()}


def is_test_name(name: str) -> bool:
    """`shop_test`, but not `latest`. Of a URL or a path, the last part counts."""
    if "://" in name:
        name = name.partition("://")[2].partition("?")[0].partition("/")[2]
    words = words_in(os.path.basename(name))
    return name == ":memory:" or (not TEST_WORDS.isdisjoint(words) and LIVE_WORDS.isdisjoint(words))


def uses_test_data(step: Step, named: Sequence[str] = ()) -> bool:
    """A database that the call names decides. Failing that, its settings or its container do."""
    variables = dict(_variables(step))
    databases = [*named, *values(step.argv, _DATABASE_OPTIONS)] or [
        value for name, value in variables.items() if name.endswith(_DATABASE_VARIABLES)
    ]
    if any(is_test_name(carrier.container) for carrier in step.carriers):
        return True
    if any(is_test_name(name) or ":/tmp/" in name.replace("///", "") for name in databases):
        return True
    if are_made_by_call(databases, step):
        return True
    if any(name not in ("", "default") and not name.endswith(".ts") for name in databases):
        return any(map(_is_test_project, step.carriers))
    settings = [value for name, value in variables.items() if name.endswith(_SETTINGS_VARIABLES)]
    for command in (c for each in (*step.carriers, step) for c in _wrappers(each.command)):
        settings += values(command.argv, _SETTINGS_OPTIONS)
    chosen = [name for name in settings if " " not in name and is_test_name(name)]
    if tool_name(step.argv[0]) == "artisan":  # without its own file, Laravel falls back to `.env`
        chosen = [name for name in chosen if live_state.exists(f"{step.command.cwd}/.env.{name}")]
    return bool(chosen) or any(map(_is_test_project, [*step.carriers, step]))


def are_made_by_call(names: Sequence[str], step: Step) -> bool:
    """Whether an earlier step of the call creates each of these databases or volumes."""
    made = once(step.ctx, _first_made)
    return bool(names) and all(name in made and made[name] < step.position for name in names)


def _first_made(call: Effects) -> dict[str, int]:
    makers = (c for c in call.commands if c.program == "createdb" or c.matches("* volume create"))
    return {command.argv[-1]: command._position for command in reversed(list(makers))}


def _is_test_project(step: Step) -> bool:
    """Whether it is Compose, with a project or a file that is named for tests."""
    is_compose = any(word.endswith("compose") for word in step.own_words[:4])
    names = values(step.own_words, "-p --project-name") or values(step.own_words, "-f --file")
    return is_compose and any(map(is_test_name, names))


def _variables(step: Step) -> Iterator[tuple[str, str]]:
    """Those set for it, and the words such as `RAILS_ENV=test` that it or a carrier is given."""
    for each in (*step.carriers, step):
        yield from each.command.env.items()
        for word in each.own_words:
            name, _, value = word.removeprefix("--env=").partition("=")
            if name.isupper() and name.isidentifier():
                yield name, value


def _wrappers(command: Command | None) -> Iterator[Command]:
    while command:
        yield command
        command = command.parent
