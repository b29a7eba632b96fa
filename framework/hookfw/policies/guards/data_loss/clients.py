"""What a database client or a framework's console is told to run."""

from collections.abc import Iterator

from hookfw import Context
from hookfw.base import live_state
from hookfw.policies.guards.common import code
from hookfw.policies.guards.data_loss import tools
from hookfw.policies.guards.data_loss.elsewhere import HERE, SERVER, Step, steps_of
from hookfw.policies.guards.data_loss.patterns import match, values
from hookfw.policies.guards.data_loss.sql import destructive_statements
from hookfw.policies.guards.data_loss.throwaway import is_test_name, uses_test_data
from hookfw.policies.scratch import is_scratch
from hookfw.shell.effects import Command

MAX_FILE = 256 * 1024  # a dump has its first DROP near the top
_FILE_DATABASES = ("sqlite3", "litecli", "duckdb")
_DROPPERS = {"dropdb": "", "mysqladmin": "drop"}
_INCLUDES = (".read", "\\i", "\\include", "source", "SOURCE", "\\.")
_FLUSHES = ("flushall", "flushdb")


def plain_drop(command: Command, ctx: Context) -> str:
    """For block-dangerous-commands: a DROP or TRUNCATE that is spelled out in the call."""
    for step in steps_of(command, ctx):
        names = match(_DROPPERS, step.argv)
        if names is not None and not uses_test_data(step, names):
            return "drops a database"
        for statement, _ in _statements(step, reads_files=False):
            if not statement.upper().startswith("DELETE"):
                return f"runs {code(statement)}"
    return ""


def client_loss(step: Step) -> str:
    for statement, loses_data in _statements(step, reads_files=True):
        if loses_data:
            return f"runs {code(statement)}"
    operands = match(tools.CONSOLES, step.argv)
    if operands is None or uses_test_data(step, _databases(step, operands)):
        return ""
    for text in (*_texts(step), *_files(step)):
        step.command._limits.charge(4 * text.count("\n"))
        if call := _clearing_call(text, is_input=text not in step.argv):
            return f"runs {code(call)} on a database"
    return ""


def _clearing_call(text: str, is_input: bool) -> str:
    for line in text.splitlines():
        first, packed = "".join(line.split()[:1]), "".join(line.split())
        chosen = line[3:] if first == "use" else packed.partition("getSiblingDB(")[2]
        if is_test_name(chosen.partition(")")[0]):
            break
        is_flush = is_input and first.lower() in _FLUSHES
        is_listed = any(call in packed for call in tools.CLEARING_CALLS.split())
        if is_flush or is_listed or any(map(_clears_model, packed.split(";"))):
            return line
    return ""


def _clears_model(ruby: str) -> bool:
    model, _, method = ruby.replace(".all.", ".").partition(".")
    return model[:1].isupper() and method in ("delete_all", "destroy_all")


def _statements(step: Step, reads_files: bool) -> Iterator[tuple[str, bool]]:
    operands = match(tools.SQL_CLIENTS, step.argv)
    if operands is None:
        return
    databases = _databases(step, operands)
    if step.command.program in _FILE_DATABASES:
        path = step.command.path(databases[0]) if databases else None
        if not databases or (path and is_scratch(path, step.ctx.project_dir)):
            return
    texts = [*_texts(step), *(_files(step) if reads_files else ())]
    in_test = uses_test_data(step, databases)
    yield from destructive_statements(";\n".join(texts), in_test, step.command._limits)


def _databases(step: Step, operands: list[str]) -> list[str]:
    """The operand that may name the database. One that follows an option may be its value."""
    if step.command.program in ("psql", "mysql", "mariadb"):
        operands = list(step.command.operands)
    elif step.command.program in _FILE_DATABASES:
        operands = [word for word in step.argv[1:] if word[:1] != "-" and len(word) > 1]
    names = (
        word.rpartition("dbname=")[2].split(" ")[0] if "dbname=" in word else word
        for word in operands
    )
    found = [name for name in names if " " not in name and not name.endswith((".sql", ".js"))]
    return found[:1]


def _texts(step: Step) -> list[str]:
    given = [word for word in step.argv[1:] if word[:1] != "-" or "\n" in word]
    attached = [value for _, value in step.command.options if value and value not in given]
    return [*given, *attached, step.command.stdin or ""]


def _files(step: Step) -> list[str]:
    """The text of the files on this machine that it opens, or that it or a carrier is fed."""
    paths: list[str | None] = []
    for each in (*step.carriers, step):
        if each.place == HERE:
            feeders = [each.command, *each.command._stdin.sources]
            feeders += [c for word in each.command._words for c in getattr(word, "sources", ())]
            fed = (c for c in feeders if c is each.command or c.program == "cat")
            paths += [path for command in fed for path in command.reads]
    if step.place != SERVER:  # a container often has the project mounted
        names = values(step.argv, "-f --file -i -init --queries-file")
        names += step.command.values("-f") + [word for word in step.argv if word.endswith(".js")]
        including = (text for text in _texts(step) if any(word in text for word in _INCLUDES))
        lines = (line.split(maxsplit=2) for text in including for line in text.splitlines())
        names += [words[1].strip("';") for words in lines if words[1:] and words[0] in _INCLUDES]
        paths += map(step.command.path, names)
    earlier = step.ctx.commands[: step.position] if paths else ()
    written = {write.path: write.content for command in earlier for write in command.writes}
    named = filter(None, dict.fromkeys(paths))
    texts = [written.get(path) or _script(path) or "" for path in named]
    step.command._limits.charge(len(earlier) + sum(map(len, texts)) // 16)
    return texts


def _script(path: str) -> str | None:
    return live_state.assumed(path, lambda: live_state.read_text(path, MAX_FILE))
