"""The `hook-repo` template's defaults."""

import json
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from hookfw.authoring.scaffold.questions import Interview
from hookfw.config.urls import public_url


def interview(root: Path) -> Interview:
    """By default, CI installs hookfw from the git server that this copy came from."""
    defaults = {"name": root.name}
    with suppress(metadata.PackageNotFoundError):
        origin = json.loads(metadata.distribution("hookfw").read_text("direct_url.json") or "{}")
        if "vcs_info" in origin and not origin["url"].startswith("file:"):
            url, commit = public_url(origin["url"]), origin["vcs_info"]["commit_id"]
            defaults["hookfw_url"] = f"git+{url}@{commit}"
    return Interview(defaults)
