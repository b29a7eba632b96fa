"""The guard that keeps reading inside the project."""

from hookfw import Context, Verdict, allow, deny
from hookfw.base.globs import is_within, path_matches
from hookfw.policies.guards.common import code, is_allowed_path, project_root

# Where installed packages and toolchains keep their source. Their settings, and the logins in
# those, lie outside these folders.
DEPENDENCIES = (
    "site-packages dist-packages node_modules **/lib/python3* **/lib/ruby **/lib/rustlib"
    " **/gems/*/gems **/.gem/ruby **/.cargo/registry **/.cargo/git/checkouts **/.rustup/toolchains"
    " **/pkg/mod /usr/local/go /usr/lib/go*"
    " /opt/homebrew/Cellar /usr/local/Cellar /usr/lib/jvm /Library/Developer/*/SDKs"
    " **/.m2/repository **/.gradle/caches **/.ivy2/cache **/.nuget/packages **/.pub-cache/hosted"
    " **/.pub-cache/git **/.bun/install/cache **/.yarn/berry/cache **/pnpm/store **/.pnpm-store"
    " **/.cache/uv **/.cache/deno **/.hex/packages **/.cabal/packages **/.julia/packages"
    " **/SourcePackages/checkouts"
)


def block_read_outside_cwd(ctx: Context) -> Verdict:
    root = project_root(ctx) if ctx.reads else ""
    for path in ctx.reads:
        if not is_within(path, root) and not _may_be_read(path, ctx):
            return deny(
                f"{code(path)} is outside the project ({ctx.project_dir}). Work from the project's "
                "files, or ask the user to paste it or to add it to this hook's `allow_paths`."
            )
    return allow()


def _may_be_read(path: str, ctx: Context) -> bool:
    from hookfw.policies.scratch import is_host_note, is_temp

    return (
        is_allowed_path(path, ctx)
        or is_temp(path, ctx.project_dir)
        or is_host_note(path, ctx.project_dir)
        or any(path_matches(pattern, path, "/") for pattern in DEPENDENCIES.split())
    )
