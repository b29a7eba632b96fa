"""`block-credential-reads`: keeping private keys and logins from the model and from uploads."""

from __future__ import annotations

import os

from hookfw import Context, Verdict, allow, deny
from hookfw.base import places
from hookfw.base.globs import real_path
from hookfw.policies.guards.common import (
    code,
    is_allowed_path,
    judged,
    judged_here,
    origin_of,
    quoted,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hookfw import Command

_SAMPLE_FOLDERS = ("test", "tests", "testdata", "fixtures", "__fixtures__", "node_modules", "spec")
_SEARCHERS = ("grep", "egrep", "fgrep", "rg", "ag", "ack")
# With one of these, a search prints more than the lines that match.
_WIDENING = (
    "-A -B -C --context --after-context --before-context -v --invert-match -f -z -U --passthru"
)
_MOST_FILES = 300
_SENDING_ADVICE = "into an upload or a commit, and it holds a key or a login. Leave it out."
_ADVICE = (
    "Let the program that needs it read it, as `ssh -i` does. To check that it is there, use "
    "`ls -l`. If it has to be looked at or changed, ask the user."
)


def block_credential_reads(ctx: Context) -> Verdict:
    for read in judged_here(ctx, "reads", "file"):
        is_sent = read.how == "sends" and not read.origin
        for file in _files_in(read.target, ctx, read.command) if read.is_shown or is_sent else ():
            if ctx.world.kind_of_store(file) and _has_secret(file, ctx, read.command):
                if is_sent:
                    return deny(f"{quoted(read)} puts {code(file)} {_SENDING_ADVICE}")
                return deny(f"{code(file)}{origin_of(read)} holds a key or a login. {_ADVICE}")
    for effect in judged(ctx, "reveals"):
        if effect.what not in ("key file", "environment file"):
            return deny(
                f"{quoted(effect)} prints a credential. Pass it straight to the program that "
                "needs it, by a pipe or `$(...)`, or ask the user."
            )
        if effect.what == "key file" and effect.place != "here":
            return deny(f"{quoted(effect)} prints a key or a login. {_ADVICE}")
    return allow()


def _files_in(path: str, ctx: Context, reader: Command | None) -> list[str]:
    """Return the path, or the files that it stands for if it is a hidden folder of the user's."""
    if "/." not in path or not path.startswith(real_path(places.home()) + "/."):
        return [path]
    if "*" not in path and not os.path.isdir(path):
        return [path]
    is_narrowed = reader.has("--include", "-g", "--glob") if reader else ctx.tool_input.get("glob")
    if (is_narrowed and "*" not in path) or path.startswith(ctx.world.root):
        return [path]
    if not ctx.world.may_assume():
        return [path]
    from glob import iglob
    from itertools import islice

    patterns = [path] if "*" in path else [f"{path}/*", f"{path}/*/*"]
    found = (file for one in patterns for file in iglob(one, include_hidden=True))
    files = list(filter(os.path.isfile, islice(found, _MOST_FILES)))
    if reader:
        reader.charge(100 + 10 * len(files))
    return files or [path]


def _has_secret(path: str, ctx: Context, reader: Command | None) -> bool:
    """Whether the part of the file that would be printed has a secret in it."""
    from hookfw.policies.secrets.detector import recognised

    kind, patterns = ctx.world.kind_of_store(path), _line_patterns(ctx, reader)
    if reader:
        reader.charge(100)
    if is_allowed_path(path, ctx) or ctx.world.is_temp(path) or _is_sample(path, ctx):
        return False
    if kind == "store" and not patterns:
        return True
    text = ctx.world.read_text(path)
    if text is None:
        return kind != "possible" and not os.path.isdir(path)
    if reader:
        reader.charge(len(text) // 8)
    spans = [(finding.start, finding.end) for finding in recognised(text)]
    if not spans:
        return kind == "store" or text.startswith("PuTTY-User-Key")
    if not patterns:
        return True
    lines = (text[text.rfind("\n", 0, a) + 1 : b] + text[b:].partition("\n")[0] for a, b in spans)
    return _any_matches(patterns, "\n".join(lines))


def _is_sample(path: str, ctx: Context) -> bool:
    inside = path.removeprefix(ctx.world.root + "/")
    return inside != path and any(name in _SAMPLE_FOLDERS for name in inside.split("/")[:-1])


def _line_patterns(ctx: Context, reader: Command | None) -> Sequence[str]:
    """Return the patterns of a search that prints only the lines that match, or else none."""
    if not reader:
        widens = any(map(ctx.tool_input.get, ("-A", "-B", "-C", "context", "multiline")))
        if ctx.tool_name != "Grep" or widens:
            return ()
        return [str(ctx.tool_input.get("pattern", ""))]
    widens = reader.has(*_WIDENING.split()) or any(name[1:].isdigit() for name, _ in reader.options)
    if reader.program not in _SEARCHERS or widens:
        return ()
    patterns = reader.values("-e", "--regexp") or reader.operands[:1]
    return patterns if all(map(reader.is_known, patterns)) else ()


def _any_matches(patterns: Sequence[str], lines: str) -> bool:
    """Whether a pattern may match. Case is ignored, and one that Python would misread does."""
    import re

    if any(sign in one for one in patterns for sign in ("[[", "\\(", "\\{", "\\<", "\\+", "\n")):
        return True
    try:
        return any(re.search(one.replace("\\|", "|"), lines, re.I | re.M) for one in patterns)
    except re.error:
        return True
