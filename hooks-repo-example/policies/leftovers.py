import re

from hookfw import Context, Verdict, allow, deny

from .changes import added_lines


def no_debug_leftovers(ctx: Context) -> Verdict:
    """On Stop, a deny means "keep working". hookfw lets the next Stop through."""
    found = {
        f"{name} has {pattern['label']}"
        for name, line in added_lines(ctx.project_dir)
        for pattern in ctx.params["patterns"]
        if re.search(pattern["regex"], line)
    }
    if found:
        return deny(f"{'; '.join(sorted(found)[:10])}. Remove it, or tell the user why it stays.")
    return allow()
