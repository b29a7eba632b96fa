"""Keeping a redaction marker from being written over the secret that it stands for."""

import os

from hookfw import Context, Verdict, deny
from hookfw.base import live_state
from hookfw.policies.secrets import detector
from hookfw.policies.secrets.finding import LARGEST_FILE, MARKER


def refuse_overwrite(ctx: Context, written: str) -> Verdict | None:
    """`written` is all the text that the call writes, for it may go by way of another file."""
    edits = ctx.tool_input.get("edits") or [ctx.tool_input]
    replaced = [edit["old_string"] for edit in edits if edit.get("old_string")]
    for write in ctx.writes:
        now = "" if write.deleted else live_state.read_text(write.path, LARGEST_FILE) or ""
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
    findings = detector.recognised(old, ctx.params["additional_patterns"])
    if any(old[finding.start : finding.end] not in new for finding in findings):
        return True
    # A value that was hidden in some other output is known by what leads up to it on its line.
    leads = {line.partition(MARKER)[0].lstrip() for line in new.splitlines() if MARKER in line}
    settings = tuple(lead for lead in leads if lead.rstrip("\"' ").endswith(("=", ":")))
    lines = (line.strip() for line in old.splitlines())
    return any(line.startswith(settings) and line not in new for line in lines)
