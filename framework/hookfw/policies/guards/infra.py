"""The guard against changing live infrastructure and publishing packages."""

from hookfw import Context, Verdict, allow, deny
from hookfw.policies.guards.common import quoted
from hookfw.policies.guards.reach import judged_runs
from hookfw.shell.effects import Command


def _each(groups: str, verbs: str) -> str:
    return ", ".join(f"{group} {verb}" for group in groups.split() for verb in verbs.split())


_FLY = "deploy, destroy, launch, scale count, scale vm, scale memory, " + _each(
    "apps app machine machines volumes volume secrets postgres certs",
    "create destroy delete remove restart stop set unset import",
)
_TERRAFORM = (
    "apply, destroy, import, taint, untaint, refresh, force-unlock, state rm, state mv, state push,"
    " state replace-provider, workspace delete, apply-all, destroy-all"
)
_KUBECTL = (
    "apply, create, delete, edit, patch, replace, scale, autoscale, set, label, annotate, taint,"
    " drain, cordon, uncordon, expose, run, rollout restart, rollout undo, rollout pause,"
    " rollout resume, certificate approve, certificate deny"
)
# The subcommands that change something, for programs that have a fixed list.
CHANGES = {
    **dict.fromkeys(("terraform", "tofu", "terragrunt"), _TERRAFORM),
    **dict.fromkeys(("kubectl", "oc"), _KUBECTL),
    "helm": "install, upgrade, uninstall, delete, del, un, rollback, push",
    "helmfile": "apply, sync, destroy, delete",
    "pulumi": "up, update, destroy, down, import, refresh, stack rm, state delete",
    **dict.fromkeys(("cdk", "cdktf"), "deploy, destroy, bootstrap"),
    **dict.fromkeys(("sam", "serverless", "sls"), "deploy, delete, remove, sync"),
    **dict.fromkeys(("fly", "flyctl"), _FLY),
    **dict.fromkeys(
        ("vercel", "vc"),
        "deploy, redeploy, promote, rollback, remove, rm, alias set, "
        + _each("env domains dns project alias certs", "add rm remove update"),
    ),
    **dict.fromkeys(
        ("netlify", "ntl"),
        "deploy, *:delete, sites:create, env:set, env:unset, env:import, env:clone",
    ),
    "wrangler": (
        "deploy, publish, delete, rollback, * deploy, * delete, * put, secret bulk, d1 "
        "execute --remote, d1 migrations apply --remote, "
    )
    + _each("d1 queues", "create"),
    "firebase": (
        "deploy, *:delete, *:deploy, *:disable, *:set, *:unset, *:remove, *:destroy, "
        "database:update"
    ),
    "heroku": (
        "create, destroy, restart, rollback, scale, *:create, *:destroy, *:set, *:unset, "
        "*:add, *:remove, *:delete, *:scale, *:restart, *:stop, *:rollback, *:release, "
        "*:promote, *:reset, *:restore, container:push, maintenance:on"
    ),
    "railway": "up, down, deploy, redeploy, delete, add, variables --set, "
    + _each("variables variable volume environment service", "set delete"),
    "supabase": "db push, db reset --linked, config push, "
    + _each("functions secrets projects branches", "deploy set unset create delete"),
    "render": "restart, deploys create, services delete",
    "amplify": "push, publish, delete, env remove",
    "eb": "create, deploy, terminate, setenv, scale",
    "kamal": "setup, deploy, redeploy, rollback, remove",
    "sst": "deploy, remove, secret set",
    "eas": "submit, update, deploy",
    "gh": "release create, release delete, release upload, repo delete",
    "gsutil": "rm, mv, mb, rb",
    **dict.fromkeys(("npm", "pnpm", "bun"), "publish, unpublish, deprecate"),
    "yarn": "publish, npm publish",
    "cargo": "publish, yank",
    **dict.fromkeys(("uv", "poetry", "hatch", "flit", "pdm", "lerna", "changeset"), "publish"),
    "twine": "upload",
    "gem": "push, yank",
    "mvn": "* deploy",
    "dotnet": "nuget push",
    **dict.fromkeys(("docker", "podman"), "push, image push, compose push, * --push"),
}
# The cloud CLIs have thousands of subcommands, but name them from a few verbs.
# Each row says which words may be that verb. A service may read like one: `gcloud run`.
CLOUDS = {
    "aws": slice(1, 2),
    "eksctl": slice(0, None),
    **dict.fromkeys(("gcloud", "az", "doctl"), slice(1, None)),
}
CLOUD_VERBS = (
    "create delete update put set add remove rm mv rb mb deploy destroy terminate start stop"
    " restart reboot reset resize scale upgrade modify patch attach detach associate disassociate"
    " enable disable register deregister authorize revoke restore import purge replace tag untag"
    " change execute invoke publish send cancel rotate apply run submit deallocate upload rollback"
    " up"
)
CLOUD_READS = ("list", "describe", "show", "get", "ls", "read", "tail", "wait", "help", "what")
LOCAL_GROUPS = ("config", "configure", "auth", "components", "account", "extension", "sso", "help")
LOCAL_OR_READING = ("update-kubeconfig", "start-query", "start-live-tail")


def block_infra_changes(ctx: Context) -> Verdict:
    for command in judged_runs(ctx, (*CHANGES, *CLOUDS)):
        if _changes(command) and not any(map(command.matches, ctx.params["allow_patterns"])):
            return deny(
                f"{quoted(command)} changes live infrastructure or publishes a release. Show the "
                "plan, diff or dry run instead, and leave the change to the user or the pipeline."
            )
    return allow()


def _changes(command: Command) -> bool:
    program = command.program
    if (program not in CHANGES and program not in CLOUDS) or _is_dry_run(command):
        return False
    if program in CLOUDS:
        return _changes_cloud(command)
    words = command.operands
    if program == "terragrunt" and words[:1] in (["run"], ["run-all"], ["stack"]):
        inner = " ".join(word for word in words if word not in ("run", "run-all", "stack"))
        return any(f"{inner} ".startswith(f"{change} ") for change in _TERRAFORM.split(", "))
    if program == "gsutil" and words[:1] in (["cp"], ["rsync"]):
        return "://" in words[-1]
    if program in ("vercel", "vc") and all(word[:1] in "./" for word in words[:1]):
        return not command.has("-v", "--version")  # with no subcommand, it deploys
    return any(command.matches(f"{program} {change}") for change in CHANGES[program].split(", "))


def _is_dry_run(command: Command) -> bool:
    dry_runs = command.values("--dry-run", "--dryrun", "--what-if", "--preview-only", "--local")
    is_dry = any(value not in ("none", "false") for value in dry_runs)
    return is_dry or command.has("-h", "-help", "--help") or "help" in command.operands[-1:]


def _changes_cloud(command: Command) -> bool:
    words = list(command.operands)
    if not words or words[0] in LOCAL_GROUPS or any(word in LOCAL_OR_READING for word in words):
        return False
    if words[0] in ("s3", "storage") and words[1:2] in (["cp"], ["sync"], ["rsync"]):
        return any("://" in word for word in words[3:])
    if words[0] in ("alpha", "beta"):
        del words[0]
    for word in words[CLOUDS[command.program]]:
        verb = word.removeprefix("batch-").removeprefix("admin-").partition("-")[0]
        if verb in CLOUD_READS or verb in CLOUD_VERBS.split():
            return verb not in CLOUD_READS
    return False
