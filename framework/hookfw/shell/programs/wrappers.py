"""Programs that run other commands or code, and what they run."""

from __future__ import annotations

from hookfw.shell.programs.options import family
from hookfw.shell.programs.spellings import may_be_alias
from hookfw.shell.syntax.tree import is_name
from hookfw.shell.values import Launch, Stream, derived, joined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from hookfw.shell.command import Command
    from hookfw.shell.limits import Limits

# Each runs its operands as a command, after skipping this many.
_PREFIXES = {
    **dict.fromkeys(("sudo", "doas", "pkexec", "run0", "env", "nice", "ionice", "time"), 0),
    **dict.fromkeys(("command", "builtin", "exec", "nohup", "setsid", "stdbuf", "unbuffer"), 0),
    **dict.fromkeys(("caffeinate", "strace", "xvfb-run", "chronic", "busybox", "fakeroot"), 0),
    **dict.fromkeys(("npx", "bunx", "uvx", "corepack", "cross-env", "dotenv", "noglob"), 0),
    **dict.fromkeys(("entr", "watchexec", "screen", "sshpass", "systemd-run", "env-cmd"), 0),
    **dict.fromkeys(("valgrind", "ltrace", "unshare", "proxychains"), 0),
    **dict.fromkeys(("arch", "xcrun", "sandbox-exec", "nocorrect"), 0),
    **dict.fromkeys(("repeat", "timeout", "chrt", "taskset", "flock", "gosu"), 1),
    **dict.fromkeys(("asdf exec", "pyenv exec", "rbenv exec", "fnm exec", "dotenvx run"), 1),
    **dict.fromkeys(("uv run", "poetry run", "pipenv run", "pdm run", "hatch run", "rye run"), 1),
    **dict.fromkeys(("pipx run", "conda run", "pixi run", "bundle exec", "npm exec"), 1),
    **dict.fromkeys(("pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx"), 1),
    **dict.fromkeys(("direnv exec", "mise exec", "op run", "doppler run"), 2),
    **dict.fromkeys(("nvm exec", "aws-vault exec", "infisical run"), 2),
    **dict.fromkeys(("mise x", "rustup run", "chamber exec"), 2),
    **dict.fromkeys(("devbox run", "volta run", "railway run", "bun x", "npm x", "envchain"), 1),
    **dict.fromkeys(("nix develop", "nix shell", "flox activate", "opam exec", "stack exec"), 1),
    **dict.fromkeys(("pkgx", "torsocks", "gtime"), 0),
}
# These hand text to a shell: the values of some options, or each operand.
_SCRIPT_OPTIONS = {
    "script": ("-c", "--command"),
    "nodemon": ("-x", "--exec"),
    "nix-shell": ("--run", "--command"),
    "npx": ("-c", "--call"),
    "mise": ("-c", "--command"),
}
_SCRIPT_OPERANDS = ("concurrently", "hyperfine")
_TMUX_STARTS = ("new", "new-session", "new-window", "neww", "split-window", "splitw")
_RUNS_STDIN = ("exec(sys.stdin", "eval(sys.stdin", "exec(open(0", "eval(STDIN", "eval STDIN")
_WITH_SUBCOMMANDS = frozenset(key.partition(" ")[0] for key in _PREFIXES if " " in key)
# With one of these options, the operands are not run.
_INERT = {"command": ("-v", "-V"), "sudo": ("-l", "--list", "-e", "--edit")}
_FOLDER_OPTIONS = {
    "env": ("-C", "--chdir"),
    "sudo": ("-D", "--chdir"),
    "uv": ("--directory",),
    "mise": ("-C", "--cd"),
}
# The options that give an interpreter its code, or have it run none from stdin.
_INTERPRETERS = {
    "python": ("-c", "-m"),
    "node": ("-e", "-p", "--eval", "--print", "--check", "-c"),
    "perl": ("-e", "-E", "-c"),
    "ruby": ("-e", "-c"),
    "php": ("-r", "-R", "-l"),
    "lua": ("-e",),
    "Rscript": ("-e",),
    "pwsh": ("-c", "-Command"),
    "bun": ("-e", "--eval"),
    "deno": (),
}
_SCRIPTS = (".py", ".js", ".rb", ".pl")
_STDIN = ("-", "/dev/stdin", "/dev/fd/0")


def launches(command: Command, limits: Limits) -> list[Launch]:
    program = family(command.program)
    if program in _LAUNCHERS:
        return _LAUNCHERS[program](command, limits)
    if program in _SCRIPT_OPTIONS and (scripts := command.values(*_SCRIPT_OPTIONS[program])):
        return [_script("shell", script) for script in scripts]
    if program in _SCRIPT_OPERANDS:
        return [_script("shell", script) for script in command.operands]
    if program in _WITH_SUBCOMMANDS and command.operands:
        program += " " + command.operands[0]
    if program in _PREFIXES:
        return _prefixed(command, _PREFIXES[program])
    path = command._words[0]
    if "/" in path and path.endswith((".sh", ".bash")):
        return [Launch("shell", command._words, file=path)]
    return [Launch("other", file=path)] if "/" in path and path.endswith(_SCRIPTS) else []


def _script(kind: str, text: str, words: Sequence[str] = ()) -> Launch:
    return Launch(kind, words, Stream(text, getattr(text, "sources", ())))


def _from_stdin(kind: str, command: Command, words: Sequence[str] = ()) -> Launch:
    launch = Launch(kind, words, command._stdin)
    launch.takes_stdin = False
    return launch


def _prefixed(command: Command, skipped: int) -> list[Launch]:
    program = command.program
    if command.has(*_INERT.get(program, ())):
        return []
    dashes = command._arguments.after_dashes
    words = command.operands[dashes if dashes and skipped else skipped :]
    if program == "nix":  # the command is all that follows this option
        words = command._words[1:]
        words = next((words[n + 1 :] for n, w in enumerate(words) if w in ("-c", "--command")), [])
    if program == "env":
        words = [*" ".join(command.values("-S", "--split-string")).split(), *words]
    if program == "flock" and words[:1] in (["-c"], ["--command"]):
        return [_script("shell", joined(words[1:2]))]
    if program == "sudo" and not words and command.has("-s", "-i", "--shell", "--login"):
        return [_from_stdin("shell", command)]
    if program == "uv" and words[:1] == ["-"]:
        return [_from_stdin("other", command)]
    launch = Launch("command")
    for index, word in enumerate(words):
        name, equals, value = word.partition("=")
        if equals and is_name(name):
            launch.env.append((name, derived(value, word)))
        elif word not in ("-", "--"):
            launch.words = list(words[index:])
            break
    if program in ("npx", "bunx", "uvx", "corepack") and launch.words:
        launch.words[0] = launch.words[0].rpartition("@")[0] or launch.words[0]
    launch.folder = joined(command.values(*_FOLDER_OPTIONS.get(program, ()))[-1:])
    return [launch]


def _shell(command: Command, limits: Limits) -> list[Launch]:
    operands = command.operands
    if command.has("-n", "--version", "--help"):
        return []
    if command.has("-c"):
        return [_script("shell", operands[0], operands[1:])] if operands else []
    if operands and operands[0] not in _STDIN and not command.has("-s"):
        return [Launch("shell", operands, file=operands[0])]
    return [_from_stdin("shell", command, [command.program, *operands])]


def _source(command: Command, limits: Limits) -> list[Launch]:
    file = joined(command.operands[:1])
    return [_from_stdin("here", command) if file in _STDIN else Launch("here", file=file)]


def _su(command: Command, limits: Limits) -> list[Launch]:
    scripts = command.values("-c", "--command")
    if command.values("-u", "--user"):
        return [Launch("command", command.operands)]
    return [_script("shell", scripts[-1]) if scripts else _from_stdin("shell", command)]


def _interpreter(command: Command, limits: Limits) -> list[Launch]:
    program, operands = family(command.program), command.operands
    if program == "python" and command.has("-m"):
        return [Launch("command", [*command.values("-m"), *operands])]
    if inline := command.values(*_INTERPRETERS[program]):
        if any(call in code for code in inline for call in _RUNS_STDIN):
            return [_from_stdin("other", command)]
        return [_script("other", code) for code in inline]
    if program in ("deno", "bun") and operands[:1] == ["run"]:
        operands = operands[1:]
    if program == "php" and command._arguments.after_dashes == 0:
        operands = ()
    if operands and operands[0] not in _STDIN:
        return [Launch("other", file=operands[0])]
    return [_from_stdin("other", command)]


def _git(command: Command, limits: Limits) -> list[Launch]:
    operands = command.operands
    if operands[:2] == ["submodule", "foreach"]:
        words = [word for word in operands[2:4] if not word.startswith("-")] + [*operands[4:]]
        return [_script("shell", joined(words, " "))]
    if operands[:2] == ["bisect", "run"]:
        return [Launch("command", operands[2:])]
    if operands[:1] == ["rebase"]:
        return [_script("shell", script) for script in command.values("-x", "--exec")]
    if may_be_alias(command):
        from hookfw.shell.programs.git_config import alias_launches

        return alias_launches(command)
    return []


def _rtk(command: Command, limits: Limits) -> list[Launch]:
    """It runs a command and shortens the output. A few subcommands are its own."""
    name, *words = command.operands or [""]
    if name in ("err", "test", "summary", "run"):
        return [_script("shell", joined([word for word in words if word != "-c"], " "))]
    start = {"proxy": [], "read": ["cat"], "": []}.get(name, [name])
    return [Launch("command", [*start, *words])]


def _tmux(command: Command, limits: Limits) -> list[Launch]:
    subcommand, *words = command.operands or [""]
    if subcommand in ("send-keys", "send") and words[-1:] in (["Enter"], ["C-m"]):
        return [_script("shell", joined(words[:-1]))]
    if subcommand not in _TMUX_STARTS or not words:
        return []
    return [Launch("command", words) if words[1:] else _script("shell", words[0])]


def _batch(command: Command, limits: Limits) -> list[Launch]:
    from hookfw.shell.programs import batches

    return (batches.of_find if command.program == "find" else batches.of_xargs)(command, limits)


_LAUNCHERS: dict[str, Callable[[Command, Limits], list[Launch]]] = {
    "sh": _shell,
    "source": _source,
    "su": _su,
    "eval": lambda command, _: [_script("here", joined(command.operands, " "))],
    "watch": lambda command, _: [_script("shell", joined(command.operands, " "))],
    "trap": lambda command, _: [_script("exit", code) for code in command.operands[:-1][:1]],
    "git": _git,
    "rtk": _rtk,
    "tmux": _tmux,
    **dict.fromkeys(("find", "xargs", "parallel"), _batch),
    **dict.fromkeys(_INTERPRETERS, _interpreter),
}
