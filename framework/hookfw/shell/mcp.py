"""MCP tools, whose names and fields are all that is known of them.

A tool that runs a command or git, or acts on this machine's files, is read as the standard call
that would do the same. Any other is judged by its SQL, its HTTP request, or the verb in its name.
"""

from __future__ import annotations

import os

from hookfw.base.words import shell_quoted
from hookfw.programs.effects import BRANCH, MERGE, Effect
from hookfw.programs.pack import builtin_pack
from hookfw.programs.verbs import meaning_of, words_in
from hookfw.world.disk import Disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.base.json_types import JsonObject
    from hookfw.programs.command import Command
    from hookfw.shell.call import Call
    from hookfw.world.state import World

# The names of fields are given in lower case, without `_` or `-`.
_COMMANDS = "command commands cmd commandline shellcommand clicommand"
_FOLDERS = "cwd workdir workingdir workingdirectory directory"
_MACHINES = "host hostname hostalias server connectionid connectionname instance"
_CONTAINERS = "container containerid containername pod podname sandboxid"
_PATHS = "path paths filepath filepaths file filename pathinproject relativepath"
_ELSEWHERE = f"owner repo repository bucket projectid url site {_MACHINES} {_CONTAINERS}"
_SQL = "sql sqlquery sqlstatement sqlstatements statement statements"
_ACTIONS = "action operation operationname method"
_KINDS = "resourcetype resource kind type"
_TOOL_NAMES = "toolname toolslug tool name"  # of the tool that a gateway is to call

# Words in the name of a tool, or of its server.
_LOOKING_UP = "search docs documentation explain ask lookup suggest validate check lint analyze"
_SHELLS = "shell bash terminal tmux iterm ssh"
_FILES = "file files filesystem fs directory folder block"
_OTHER_STORES = (
    "dropbox drive gdrive onedrive sharepoint box s3 gcs storage slack figma ssh sftp ftp"
)
_DATABASES = "query sql cypher pg psql postgres mysql sqlite"
_QUERIES = f"{_DATABASES} execute exec run migration statement transaction"
# These work on a document or a page that is open here, and have their own undo.
_EDITORS = "blender unity unreal godot figma drawio ableton jetbrains serena playwright puppeteer"

# The ends of tools' names that have no destroying verb, and the `what` of each.
_OTHER_HARMS = {
    **dict.fromkeys(("reset_branch", "reset_from_parent"), "hosted data"),
    **dict.fromkeys(("uninstall_helm_chart", "helm_uninstall"), "hosted data"),
    "migrate_reset": "app database",
    "terraform_apply": "infrastructure",
    **dict.fromkeys(("create_refund", "cancel_subscription"), "payment"),
    **dict.fromkeys(("merge_branch", "enable_auto_merge", "enable_pr_auto_merge"), MERGE),
}
_COMMITS = ("push_files", "create_or_update_file", "delete_file")  # a forge's, on a named branch

_GIT_SUBCOMMANDS = "reset clean push commit stash branch checkout switch restore worktree"
_GIT_OPERANDS = "remote branch branchname name target ref commit stashref worktreepath"
_GIT_OPTIONS = {
    "force": "--force",
    "forcewithlease": "--force-with-lease",
    "delete": "--delete",
    "noverify": "--no-verify",
    "staged": "--staged",
    "tags": "--tags",
    "directories": "-d",
    "ignored": "-x",
    "createbranch": "-b",
}


class McpTool:
    """One call of an MCP tool. If a gateway is told to call another, it stands for that one."""

    def __init__(self, name: str, tool_input: object) -> None:
        self.name = name
        self._server, _, self._tool = name.removeprefix("mcp__").partition("__")
        self._fields = _fields_of(tool_input)
        if not {"call", "execute", "exec", "invoke", "run", "use"}.isdisjoint(words_in(self._tool)):
            self._tool, self._fields = _inner_call(self._fields) or (self._tool, self._fields)
        self._words = words_in(self._tool)
        self._all_words = [*words_in(self._server), *self._words]

    def standard_call(self, world: World, cwd: str) -> tuple[str, JsonObject] | None:
        """Return the name and input of a standard tool that would do the same, if one would."""
        if self._changes_nothing():
            return None
        if script := self._script() or self._git_script() or self._kill_script():
            return "Bash", {"command": script}
        if meaning_of([self._tool]) and not self._has_files_here(world, cwd):
            return None
        return self._file_call()

    def effects(self, call: Call, cwd: str) -> list[Effect]:
        """Return the effects of a tool that has no `standard_call`."""
        if self._changes_nothing():
            return []
        if self._tool.endswith(_COMMITS) and self._texts("repo projectid"):
            return [Effect("publishes", self._command(call, cwd), BRANCH, self._text("branch"))]
        if statements := self._statements():
            from hookfw.programs.handlers.databases import effects_of_code, effects_of_sql

            command = self._command(call, cwd, *statements)
            return effects_of_sql(command, statements) + effects_of_code(command, statements)
        if (url := self._text("url endpoint")) and (method := self._text("method")):
            from hookfw.programs.handlers.requests import effects_of_request

            body = str(self._fields.get("body") or self._fields.get("data"))
            return effects_of_request(self._command(call, cwd), method.upper(), url, [body])
        if (query := self._text("query mutation")).lstrip().startswith("mutation"):
            from hookfw.programs.handlers.requests import effects_of_mutation

            return effects_of_mutation(self._command(call, cwd), query)
        what = self._meaning_of_fields() or self._meaning_of_name()
        if not what:
            return []
        from hookfw.programs.stores import effects_for, uses_test_data

        command = self._command(call, cwd)
        is_for_tests = self._texts("database db") and uses_test_data(command)
        return [] if is_for_tests else effects_for(command, what, "")

    def _meaning_of_name(self) -> str:
        """Return the `what` of the verb in its name, or in the action that it is given."""
        if not self._words or self._is_named(_EDITORS):
            return ""
        for ending, what in _OTHER_HARMS.items():
            if "_".join(self._words).endswith(ending) and not self._is_named("git"):
                return what
        kind, action = self._text(_KINDS)[:80], self._action()
        if what := meaning_of([f"{self._tool} {kind}"]):
            return what
        if action:
            return meaning_of([action, kind or self._words[-1]])
        holds_data = builtin_pack(self._server).holds_data
        return "data" if holds_data and self._words[0] == "remove" else ""

    def _meaning_of_fields(self) -> str:
        """Return the `what` of an update that completes a pull request or changes every row."""
        if "update" not in self._words:
            return ""
        if "pull" in self._words:
            is_completed = self._text("status").lower() == "completed"
            return MERGE if is_completed or self._fields.get("autocomplete") is True else ""
        return (
            "every row's values" if "many" in self._words and not self._fields.get("filter") else ""
        )

    def _action(self) -> str:
        """Return the short name of what it is told to do, which may be given as a `command`."""
        action = self._text(f"{_ACTIONS} command")[:80]
        return action if len(words_in(action)) < 5 else ""

    def _command(self, call: Call, cwd: str, *operands: str) -> Command:
        """Return the call as a command line, which guards can quote and `allow_patterns` match."""
        from hookfw.programs.command import Command, Site
        from hookfw.world.branches import Branches

        options = [
            f"--{key}={value}"
            for key, value in self._fields.items()
            if isinstance(value, str | int) and len(str(value)[:200].split()) == 1
        ]
        site = Site(call, call.limits, Disk(call.world))
        # A server named `db-prod`, or a tool named `execute_sql_prod`, says what `RAILS_ENV` would.
        env = {"SERVER_ENV": "-".join([self._server, *self._words[-1:]])}
        inner_tool = [] if self.name.endswith(self._tool) else [self._tool]
        argv = [self.name, *inner_tool, *options[:20], *operands]
        return Command(argv, cwd, env, site, Branches(cwd, None, call.world))

    def _texts(self, keys: str) -> list[str]:
        """Return the texts in these fields, each of which may be one or a list."""
        values = [self._fields[key] for key in keys.split() if key in self._fields]
        items = [item for one in values for item in (one if isinstance(one, list) else [one])]
        return [item for item in items if isinstance(item, str) and item]

    def _text(self, keys: str) -> str:
        return "".join(self._texts(keys)[:1])

    def _is_named(self, words: str) -> bool:
        return any(word in self._all_words for word in words.split())

    def _changes_nothing(self) -> bool:
        """Whether it is a dry run, or looks words up or explains them."""
        if self._fields.get("dryrun") is True:
            return True
        words = self._words[:2]
        is_asking = any(word in words for word in _LOOKING_UP.split()) and "and" not in words
        return is_asking and not meaning_of([self._tool]) and "replace" not in self._words

    def _statements(self) -> list[str]:
        """Return the code that it is given for a database."""
        statements = self._texts(_SQL)
        queries = self._texts("query queries command")
        if queries and self._is_named(_QUERIES) and not self._is_named("docs search logs metrics"):
            from hookfw.programs.handlers.databases import is_sql

            statements += filter(is_sql, queries)
        return statements

    def _script(self) -> str:
        """Return the shell text that does what the tool's command does, in the same place."""
        script = self._command_line()
        if not script or (self._is_named(_DATABASES) and self._statements()):
            return ""
        if folder := self._text(_FOLDERS):
            script = f"cd {_path(folder)}\n{script}"
        if self._texts(_CONTAINERS) or self._is_named("sandbox pod pods container"):
            return _quoted("docker", "exec", self._text(_CONTAINERS) or "it", "sh", "-c", script)
        if self._texts(_MACHINES) or self._is_named("ssh remote"):
            return _quoted("ssh", self._text(_MACHINES) or "server", script)
        return script

    def _command_line(self) -> str:
        """Return the command and its arguments as shell text. A lone verb is an action instead."""
        is_shell = self._is_named(_SHELLS)
        lines = self._texts(f"{_COMMANDS} script code input" if is_shell else _COMMANDS)
        text = (
            _quoted(*lines) if isinstance(self._fields.get("command"), list) else "\n".join(lines)
        )
        arguments = self._texts("args arguments")
        script = f"{text} {_quoted(*arguments)}".strip()
        if is_shell:
            return script if text else ""
        if script.replace("-", "_").isidentifier() and meaning_of([script]):
            return ""
        first = "".join((text.split() or arguments)[:1])
        if first.isalpha() and not builtin_pack(first).name and (program := self._program()):
            return f"{program} {script}"
        return script if text else ""

    def _program(self) -> str:
        """Return the program of a tool such as `run_kubectl`, which takes only the arguments."""
        for word in reversed(self._all_words):
            for program in (word, f"{word}-cli"):
                if builtin_pack(program).is_tool:
                    return program
        return ""

    def _git_script(self) -> str:
        """Return the git command that a tool such as `git_reset` stands for."""
        if len(self._words) < 2 or self._words[0] != "git" or self._texts(_ELSEWHERE):
            return ""
        subcommand, *modes = self._words[1:]
        if subcommand not in _GIT_SUBCOMMANDS.split():
            return ""
        modes += self._texts(f"mode {_ACTIONS}")[:1]
        if subcommand not in ("stash", "worktree"):
            modes = [f"--{mode}" for mode in modes]
        options = [name for key, name in _GIT_OPTIONS.items() if self._fields.get(key) is True]
        operands = self._texts(_GIT_OPERANDS)
        if subcommand == "push" and operands and not self._texts("remote"):
            operands.insert(0, "origin")
        if subcommand == "push" and (target := self._text("remotebranch")):
            operands = [
                *(operands[:1] or ["origin"]),
                f"{''.join(operands[1:2]) or 'HEAD'}:{target}",
            ]
        if paths := self._texts("paths files"):
            operands += ["--", *paths]
        folder = self._text(f"repopath path {_FOLDERS}") or "."
        return f"git -C {_path(folder)} {_quoted(subcommand, *modes, *options, *operands)}"

    def _kill_script(self) -> str:
        is_here = self._words == ["kill", "process"] and not self._texts(_ELSEWHERE)
        return f"kill {_quoted(str(self._fields.get('pid')))}" if is_here else ""

    def _has_files_here(self, world: World, cwd: str) -> bool:
        """Whether its paths are this machine's, and not those of a notes app or the like."""
        if any(word in _FILES.split() for word in words_in(self._server)):
            return True
        path = self._text(_PATHS)
        if not path or not world.may_assume():
            return False
        if path.startswith("~/"):
            path = os.path.expanduser(path)
        return os.path.lexists(os.path.join(cwd, path))

    def _file_call(self) -> tuple[str, JsonObject] | None:
        is_here = not (self._texts(_ELSEWHERE) or self._is_named(_OTHER_STORES))
        if not is_here or not self._is_named(_FILES):
            return None
        verbs, paths = set(self._words), self._texts(_PATHS)
        ends = self._texts("source sourcepath")[:1] + self._texts("destination destinationpath")[:1]
        if len(ends) == 2 and verbs & {"move", "rename", "copy"}:
            program = "cp -r" if "copy" in verbs else "mv"
            return "Bash", {"command": f"{program} -- {' '.join(map(_path, ends))}"}
        if not paths:
            return None
        words = " ".join(map(_path, paths))
        is_part = verbs & {"line", "lines", "block", "contents"} or self._text("mode") == "append"
        if verbs & {"delete", "remove", "rm"} and not is_part:
            return "Bash", {"command": f"rm {'' if 'file' in verbs else '-r '}-- {words}"}
        if verbs & {"read", "cat", "view", "head", "tail"} or {"get", "file"} <= verbs - {"info"}:
            is_listing = verbs & {"info", "metadata", "directory", "folder"}
            return None if is_listing else ("Bash", {"command": f"cat -- {words}"})
        text = self._text("content contents text newstring newtext")
        if verbs & {"write", "create", "save"} and not is_part and "directory" not in verbs:
            return "Write", {"file_path": paths[0], "content": text}
        if verbs & {"write", "edit", "replace", "append", "insert", "patch", "delete", "remove"}:
            edits = self._fields.get("edits")
            if isinstance(edits, list):
                text = "\n".join(McpTool("", edit)._text("newtext newstring") for edit in edits)
            return "Edit", {"file_path": paths[0], "new_string": text}
        return None


def _fields_of(tool_input: object) -> dict[str, object]:
    """Return the fields under plain names. Some servers wrap them all in `params`."""
    given = tool_input.items() if isinstance(tool_input, dict) else ()
    fields = {"".join(words_in(key)): value for key, value in given}
    if isinstance(inner := fields.get("params"), dict):
        fields |= {"".join(words_in(key)): value for key, value in inner.items()}
    return fields


def _inner_call(fields: dict[str, object]) -> tuple[str, dict[str, object]] | None:
    """Return the tool that a gateway is to call, and its fields. Of several, a harm comes first."""
    listed = fields.get("tools")
    calls = []
    for call in map(_fields_of, listed[:50]) if isinstance(listed, list) else [fields]:
        name = next((call[key] for key in _TOOL_NAMES.split() if key in call), None)
        arguments = call.get("arguments", call.get("args"))
        if isinstance(name, str) and isinstance(arguments, dict):
            calls.append((name, _fields_of(arguments)))
    return max(calls, key=lambda call: bool(meaning_of([call[0]])), default=None)


def _quoted(*words: str) -> str:
    return " ".join(map(shell_quoted, words))


def _path(path: str) -> str:
    """Quote a path for the shell. Servers expand a `~` at its start."""
    if path.partition("/")[0] == "~":
        return "~/" + _quoted(path[2:])
    return _quoted(path)
