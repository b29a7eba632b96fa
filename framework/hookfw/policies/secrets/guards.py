"""The built-in hooks that block or redact credentials."""

from __future__ import annotations

import os

from hookfw import CannotTell, Context, Verdict, deny, instruct, notify, redact
from hookfw.base.globs import path_matches
from hookfw.policies.secrets.finding import MARKER, Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hookfw import Command, Write
    from hookfw.policies.secrets.by_value import KnownValues

_MOST_ORIGINALS = 50
_LARGEST_ORIGINAL = 1 << 20
_LARGEST_FILE = 16 << 20  # how much of a file is compared with what is written to it
_LOCK_FILES = (".lock", ".lockb", "-lock.json", "-lock.yaml", ".lock.json", ".lock.hcl", "go.sum")


def sanitize_api_keys(ctx: Context) -> Verdict | None:
    if ctx.event.startswith("PostToolUse"):
        return _redact(ctx)
    return _keep_markers_out(ctx) or _refuse_unredactable(ctx)


def _refuse_unredactable(ctx: Context) -> Verdict | None:
    """Deny printing a secret variable where the host would not let it be hidden."""
    if ctx.unredacted == "none" or not ctx.world.is_live:  # a past call's variables are gone
        return None
    suspects = ctx.commands
    if ctx.unredacted == "failed":  # nothing fails after the last, but `printenv A B` itself may
        suspects = [one for one in suspects if one is not suspects[-1] or one.program == "printenv"]
    if not any(map(_may_print_a_variable, suspects)):
        return None
    from hookfw.policies.secrets import printing

    shown = [*printing.shown_secrets(ctx, os.environ), *printing.searched_secrets(ctx)]
    for command, name in shown:
        advice = f'To see whether it is set, use `test -n "${name}" && echo set`.'
        if ctx.unredacted == "all":
            return deny(
                f"This prints the secret in `{name}`, which cannot be hidden here. {advice}"
            )
        if printing.may_fail_after(command, ctx):
            return deny(
                f"This prints the secret in `{name}` and may then fail, and the output of a failed "
                f"call cannot be redacted. Run `{command.program}` in a call of its own. {advice}"
            )
    return None


def _may_print_a_variable(command: Command) -> bool:
    if command.program in ("echo", "printf"):
        unknown = " ".join(word for word in command.argv if not command.is_known(word))
        return "$" in unknown and any(name in unknown for name in os.environ if len(name) > 2)
    if command.program in ("export", "declare", "typeset", "set"):
        return not command.argv[1:] or command.argv[1] in ("-p", "-x", "-px")
    if command.pack.name == "grep" and command.has("-r", "-R", "--recursive"):
        return any(os.path.isfile(f"{folder}/.env") for folder in command.reads[:10])
    return command.program in ("env", "printenv") and not command.launches


def _keep_markers_out(ctx: Context) -> Verdict | None:
    written = "\n".join(write.content or "" for write in ctx.writes)
    if MARKER not in written and any(write.content is None for write in ctx.writes):
        written = ctx.tool_input.get("command") or ""  # as with `sed -i`
    if MARKER in written:
        return _refuse_overwrite(ctx, written, ctx.writes)
    return _refuse_copied_markers(ctx)


def _refuse_copied_markers(ctx: Context) -> Verdict | None:
    """Deny putting a file that has a marker in the place of one that has the secret."""
    copies = [write for write in ctx.writes if write.how == "replaces" and write.content is None]
    for write in copies[:_MOST_ORIGINALS] if ctx.world.is_live else ():
        if not write.command or not os.path.isfile(write.path):
            continue
        for original in [write.source] if write.source else ctx.reads[:3]:
            text = ctx.world.read_text(original, _LARGEST_ORIGINAL) or ""
            if MARKER in text and (refusal := _refuse_overwrite(ctx, text, [write])):
                return refusal
    return None


def _known_values(ctx: Context) -> KnownValues | None:
    """Return the variables around the call. Those of a past call are gone."""
    from hookfw.policies.secrets.by_value import KnownValues

    command = str(ctx.tool_input.get("command", ""))
    return KnownValues(ctx.project_dir, ctx.cwd, command) if ctx.world.is_live else None


def _refuse_overwrite(ctx: Context, written: str, writes: Sequence[Write]) -> Verdict | None:
    """Deny writing a marker over the secret that it stands for.

    `written` is all the text that the call writes, for it may go by way of another file.
    """
    from hookfw.base.edits import as_seen

    replaced, written = _replaced_texts(ctx), as_seen(written)
    for write in writes:
        now = "" if write.deleted else as_seen(ctx.world.read_text(write.path, _LARGEST_FILE))
        # An edit touches only the text that it names. If that has a marker, it means the secret.
        is_exact = replaced and all(old in now for old in replaced)
        at_risk = "\n".join(replaced) if is_exact else now
        if written.count(MARKER) > at_risk.count(MARKER) and _loses_secret(at_risk, written, ctx):
            return deny(
                f"This would put a `{MARKER}…]` marker in {os.path.basename(write.path)} and "
                "destroy a secret. The file holds the real value, which was only hidden from you. "
                "Do not rewrite the whole file: make small edits that leave the marker out of both "
                "the old and the new text. If the secret itself must change, ask the user."
            )
    return None


def _loses_secret(old: str, new: str, ctx: Context) -> bool:
    from hookfw.policies.secrets import detector

    findings = detector.recognised(old, ctx.params["additional_patterns"], known=_known_values(ctx))
    if any(old[finding.start : finding.end] not in new for finding in findings):
        return True
    # A value that was hidden in some other output is known by what leads up to it on its line.
    leads = {line.partition(MARKER)[0].lstrip() for line in new.splitlines() if MARKER in line}
    settings = tuple(lead for lead in leads if lead.rstrip("\"' ").endswith(("=", ":")))
    lines = (line.strip() for line in old.splitlines())
    return any(line.startswith(settings) and line not in new for line in lines)


def _replaced_texts(ctx: Context) -> list[str]:
    from hookfw.base.edits import edits_in

    return [old for old, _ in edits_in(ctx.tool_input) if old]


def _redact(ctx: Context) -> Verdict | None:
    from hookfw.policies.secrets import detector

    labels: list[str] = []
    known = _known_values(ctx)

    def hide(key: str, text: str) -> str:
        findings = detector.recognised(text, ctx.params["additional_patterns"], key, known)
        labels.extend(finding.label for finding in findings)
        return detector.replace(text, findings)

    failed = ctx.event == "PostToolUseFailure"
    cleaned = detector.map_text(ctx.payload.get("error") if failed else ctx.tool_response, hide)
    if not labels:
        return None
    if failed:
        return notify(
            f"The output of a failed {ctx.tool_name} call held a secret "
            f"({', '.join(dict.fromkeys(labels))}). A failure cannot be redacted, so the model "
            "has seen it: consider rotating it."
        )
    return redact(cleaned)


def block_hardcoded_secrets(ctx: Context) -> Verdict | None:
    for write in ctx.writes:
        if not write.content or _may_hold_secrets(write.path, ctx):
            continue
        if added := _first_added(write.content, write.path, ctx):
            line = write.content.count("\n", 0, added.start) + 1
            return deny(
                f"Line {line} of the text for {os.path.basename(write.path)} holds a credential "
                f"({added.label}). Read it from an environment variable or a secret store, and "
                "ask the user to set it. In a test or an example, use a placeholder such as "
                "`your-key-here`."
            )
    return None


def _may_hold_secrets(path: str, ctx: Context) -> bool:
    if path.endswith(_LOCK_FILES) or path in ("/dev/null", "/dev/stdout", "/dev/stderr"):
        return True
    return any(path_matches(glob, path, ctx.project_dir) for glob in ctx.params["allow_paths"])


def _first_added(content: str, path: str, ctx: Context) -> Finding | None:
    """Return the first credential in `content` that the file does not hold already."""
    from hookfw.policies.secrets import detector

    findings = detector.credentials(content, ctx.params["additional_patterns"])
    if not findings:
        return None
    replaced = "\n".join(_replaced_texts(ctx))
    findings = [new for new in findings if content[new.start : new.end] not in replaced]
    before = _text_before(path, ctx) if findings else ""
    return next((new for new in findings if content[new.start : new.end] not in before), None)


def _text_before(path: str, ctx: Context) -> str:
    try:
        return ctx.world.read_text(path, _LARGEST_FILE) or ""
    except CannotTell:
        return ""  # what the file holds today, this very call may have put there


def warn_large_file_write(ctx: Context) -> Verdict | None:
    threshold = ctx.params["threshold_kb"]
    for write in ctx.writes:
        kilobytes = len((write.content or "").encode(errors="replace")) / 1024
        if kilobytes > threshold:
            return instruct(
                f"This writes {kilobytes:,.0f} KB to {os.path.basename(write.path)}, over the "
                f"{threshold:,g} KB that this project expects. If it is generated, write the "
                "script that makes it and keep the output out of git; otherwise split it."
            )
    return None
