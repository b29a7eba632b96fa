"""Following a command into those that it runs over ssh, in a container, or through a starter."""

from collections.abc import Iterator, Sequence

from hookfw import Context
from hookfw.base import places
from hookfw.policies.guards.data_loss.patterns import match, values
from hookfw.policies.guards.data_loss.tools import PROGRAMS, STARTERS, tool_name
from hookfw.shell.effects import Command
from hookfw.shell.evaluate.walker import commands_of

MAX_DEPTH = 4
_STEP_COST, _WORD_COST = 100, 20  # of the call's budget of work
HERE, SERVER, CONTAINER = "here", "server", "container"

_SSH_VALUED = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w"
_CONTAINER_FLAGS = (
    "--rm --detach --interactive --tty --no-tty --no-TTY --privileged --init --no-deps --build"
    " --service-ports --use-aliases --remove-orphans --read-only --quiet --quiet-pull --stdin"
    " --exit-code"
)
# These take the command after `exec` or `run`, its options, and this many operands.
_EXECUTORS = {
    1: {
        "docker podman nerdctl finch": "exec|run, container|compose exec|run",
        "docker-compose podman-compose": "exec|run",
        "kubectl oc": "exec|run",
    },
    0: {"heroku railway": "run", "ddev": "exec"},
}
# These take a script for a server in `-C`, `-c` or `--command`.
_CONSOLES = {"fly flyctl": "ssh console", "gcloud": "compute ssh", "vagrant": "ssh"}
_STARTER_STEPS = ("run", "exec", "x", "dlx", "workspace")


class Step:
    """A command, where it runs, and the `carriers` that took it there, outermost first."""

    def __init__(
        self, command: Command, ctx: Context, place: str = HERE, outer: "Step | None" = None
    ) -> None:
        self.ctx = ctx
        self.command = command
        self.argv = command.argv
        self.place = place
        self.carriers: list[Step] = [*outer.carriers, outer] if outer else []
        self.own_words = command.argv  # a carrier's, without the command that it carries
        self.container = ""  # the one that it enters

    @property
    def position(self) -> int:
        """How many of the call's own commands are known to run before this one."""
        first = [*self.carriers, self][0].command
        return 0 if first.origin else first._position


def steps_of(command: Command, ctx: Context) -> Iterator[Step]:
    """The command itself, and all that it runs elsewhere."""
    pending = [Step(command, ctx)]
    while pending:
        step = pending.pop()
        command._limits.charge(_STEP_COST + _WORD_COST * len(step.argv))
        script, place = _carried(step)
        yield step
        if script and len(step.carriers) < MAX_DEPTH:
            if step.command.stdin:
                script = f"{{ {script}\n}} <<< {_spelled([step.command.stdin])}"
            cwd = places.home() if place == SERVER != step.place else step.command.cwd
            carried = commands_of(script, cwd, None, command._limits)
            pending += [Step(inner, ctx, place, step) for inner in reversed(carried)]


def _carried(step: Step) -> tuple[str, str]:
    """The script that it hands on, if any, and where that runs."""
    argv, program = step.argv, step.command.program
    if program == "ssh":
        words = _after_options(_after_options(argv[1:], _SSH_VALUED)[1:], _SSH_VALUED)
        return " ".join(words) or "sh", SERVER
    if match(_CONSOLES, argv) is not None:
        return "\n".join(values(argv, "-C -c --command")), SERVER
    for skipped, table in _EXECUTORS.items():
        if match(table, argv) is not None:
            words = _executed(step, skipped)
            step.own_words = argv[: len(argv) - len(words)]
            entry = values(step.own_words, "--entrypoint")[-1:]
            is_script = len(words) == 1 and not entry
            return words[0] if is_script else _spelled([*entry, *words]), CONTAINER
    if program.rstrip("0123456789.") in STARTERS:
        return _spelled(_started(argv)), step.place
    return "", step.place


def _executed(step: Step, skipped: int) -> Sequence[str]:
    argv = step.argv
    start = next(index for index, word in enumerate(argv) if word in ("exec", "run")) + 1
    valued = " ".join(word for word in argv[start:] if _takes_value(word))
    words = _after_options(argv[start:], valued)
    step.container = "".join(words[:skipped])
    has_late_options = step.command.program in ("kubectl", "oc")
    return _after_options(words[skipped:], valued if has_late_options else None)


def _takes_value(word: str) -> bool:
    if word.startswith("--"):
        return "=" not in word and word not in _CONTAINER_FLAGS.split()
    return word[:1] == "-" and word[1:].lstrip("ditTPq") in tuple("acehlmnpsuvw")


def _after_options(words: Sequence[str], valued: str | None) -> Sequence[str]:
    """With `valued` None, only a `--` is passed."""
    index, names = 0, set((valued or "").split())
    while index < len(words) and words[index].startswith("-"):
        if words[index] == "--":
            return words[index + 1 :]
        if valued is None:
            break
        index += 2 if words[index] in names else 1
    return words[index:]


def _started(argv: Sequence[str]) -> list[str]:
    for index, word in enumerate(argv[1:], 1):
        before = argv[index - 1]
        if tool_name(word) in PROGRAMS and before not in ("-m", "--filter", "-F", "workspace"):
            return [tool_name(word), *argv[index + 1 :]]
        if not ("-" in (word[:1], before[:1]) or word in _STARTER_STEPS or before == "workspace"):
            break
    return []


def _spelled(words: Sequence[str]) -> str:
    return " ".join("'" + word.replace("'", "'\\''") + "'" for word in words)
