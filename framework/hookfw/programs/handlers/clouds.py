"""The clouds' CLIs. They have thousands of subcommands, but name them from a few verbs."""

from __future__ import annotations

from hookfw.programs.effects import Effect, Launch, script_launch
from hookfw.programs.stores import effects_for, is_test_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hookfw.programs.matching import Match

_CHANGING = (
    "create delete update put set add remove rm mv rb mb deploy destroy terminate start stop"
    " restart reboot reset resize scale upgrade modify patch attach detach associate disassociate"
    " enable disable register deregister authorize revoke restore import purge replace tag untag"
    " change execute invoke publish send cancel rotate apply run submit deallocate upload rollback"
    " up"
)
_READING = ("list", "describe", "show", "get", "ls", "read", "tail", "wait", "help", "what")
_LOCAL_GROUPS = ("config", "configure", "auth", "components", "account", "extension", "sso", "help")
_NO_QUESTIONS = ("auto-approve", "non-interactive", "terragrunt-non-interactive")
_LOCAL_OR_READING = {"update-kubeconfig", "start-query", "start-live-tail"}
# A controller makes a pod again, and a job is run again.
_REMADE_KINDS = {"po", "pod", "pods", "job", "jobs", "rs", "replicaset", "replicasets", "events"}
_STORAGE_KINDS = {"ns", "namespace", "namespaces", "pv", "pvc"}


def changes(match: Match) -> list[Effect]:
    """Return a change to what is live. The row says which operands may be the verb."""
    words, row = match.operands, match.row
    if not words or words[0] in _LOCAL_GROUPS or not _LOCAL_OR_READING.isdisjoint(words):
        return []
    published = [Effect("publishes", match.command, target=" ".join(words))]
    if words[0] in ("s3", "storage") and words[1:2] in (["cp"], ["sync"], ["rsync"]):
        return published if any("://" in word for word in words[3:]) else []
    if words[0] in ("alpha", "beta"):
        words = words[1:]
    for word in words[row.after_operands :][: row.count]:
        verb = word.removeprefix("batch-").removeprefix("admin-").partition("-")[0]
        if verb in _READING:
            break
        if verb in _CHANGING.split():
            return published
    return []


def upload(match: Match) -> list[Effect]:
    target = "".join(match.operands[-1:])
    return [Effect("publishes", match.command, target=target)] if "://" in target else []


def unconfirmed_apply(match: Match) -> list[Effect]:
    """Return the effect of a `terraform apply` that does not stop to ask.

    It does not when it is told so, is given a saved plan, or is fed the answer.
    """
    command = match.command
    variables = [value for name, value in command.env.items() if name.startswith("TF_CLI_ARGS")]
    words = [word.removesuffix("=true") for word in (*command.argv, *" ".join(variables).split())]
    is_told = any(word.lstrip("-") in _NO_QUESTIONS for word in words)
    is_fed = "yes" in (command.stdin or "") or any(
        one.program == "yes" for one in command.input.sources
    )
    if not (is_told or is_fed or len(match.operands) > match.doubts):
        return []
    return effects_for(command, "infrastructure", "")


def name_server_update(match: Match) -> list[Effect]:
    """Return the deleting of DNS records by the lines that `nsupdate` is fed."""
    lines = [line.split() for line in (match.command.stdin or "").splitlines()]
    deletes = any("delete" in words[:2] or "del" in words[:2] for words in lines)
    return effects_for(match.command, "hosted data", "") if deletes else []


def sent_commands(match: Match) -> list[Launch]:
    """Return the script in the parameters of `aws ssm send-command`, as JSON or in shorthand."""
    import re

    parameters = " ".join(match.command.arguments.possible_values("--parameters"))
    listed = re.split(r"commands\"?\s*[:=]\s*", parameters, maxsplit=1)[1:]
    if not listed:
        return []
    quoted = re.findall(r'"((?:[^"\\]|\\.)*)"', listed[0])
    lines = [line.replace('\\"', '"') for line in quoted] or listed[0].strip("[]").split(",")
    return [script_launch("\n".join(lines))]


def deleted_resources(match: Match) -> list[Effect]:
    """Return what `kubectl delete` destroys. It takes `KIND,KIND NAME` or `KIND/NAME KIND/NAME`."""
    command, names = match.command, match.names
    if names and "/" not in names[0]:
        kinds, names = names[0].split(","), names[1:]
    else:
        kinds = [name.partition("/")[0] for name in names]
    kinds = [kind.lower().partition(".")[0] for kind in kinds]
    is_in_bulk = command.has("--all", "-A", "--all-namespaces")
    if kinds and _REMADE_KINDS.issuperset(kinds) and not is_in_bulk:
        return []
    if names and _STORAGE_KINDS.issuperset(kinds) and all(map(is_test_name, names)):
        return []
    return effects_for(command, "hosted data", " ".join(match.names))
