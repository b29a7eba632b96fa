"""Files that tools make again by themselves, so that deleting them loses nothing."""

from hookfw.base import live_state

# Never anyone's work, whether or not git ignores them.
CACHES = (
    "__pycache__ node_modules .pytest_cache .mypy_cache .ruff_cache .tox .nox .DS_Store .coverage"
    " .eslintcache .parcel-cache .turbo .next .nuxt .svelte-kit .gradle .hypothesis .nyc_output"
    " .pyc .pyo .egg-info .tsbuildinfo"
)
# Output, but only where git is told to ignore it.
OUTPUTS = (
    "dist build _build out target bin obj coverage htmlcov .cache .venv venv vendor Pods deps"
    " DerivedData .build .dart_tool .angular .vite .output .astro .docusaurus .expo _site site"
    " storybook-static playwright-report test-results generated tmp logs coverage.xml .eggs"
    " .o .a .so .dylib .class .jar .whl .map .log .tmp"
)


def is_rebuildable(root: str, path: str, is_ignored: bool) -> bool:
    """`path` starts at `root`. The tables hold names of files and folders, and endings."""
    known = {*CACHES.split(), *(OUTPUTS.split() if is_ignored else ())}
    names = path.rstrip("/").split("/")
    if names[-1].startswith(".env") or names[-1].endswith((".sqlite3", ".sqlite", ".db")):
        return False
    if any(name in known or name[max(name.rfind("."), 0) :] in known for name in names):
        return True
    return is_ignored and path.endswith(".json") and _holds_only_entries(f"{root}/{path}")


def _holds_only_entries(path: str) -> bool:
    """Whether it is a host's settings file with nothing but what `hookfw install` writes."""
    import json

    try:
        settings = json.loads(live_state.read_text(path) or "")
        hooks = [
            hook for groups in settings["hooks"].values() for g in groups for hook in g["hooks"]
        ]
        return len(settings) == 1 and all("hookfw" in hook["command"] for hook in hooks)
    except (ValueError, LookupError, TypeError, AttributeError):
        return False
