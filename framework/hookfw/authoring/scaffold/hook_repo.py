"""The `hook-repo` template's defaults."""

import json
from importlib import metadata
from pathlib import Path

from hookfw.authoring.scaffold.questions import Interview
from hookfw.config.urls import public_url


def interview(root: Path) -> Interview:
    return Interview(defaults={"name": root.name, **_where_hookfw_came_from()})


def _where_hookfw_came_from() -> dict[str, str]:
    """CI can install hookfw from the git server that this copy came from."""
    try:
        origin = json.loads(metadata.distribution("hookfw").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return {}
    if "vcs_info" not in origin or origin["url"].startswith("file:"):
        return {}
    return {"hookfw_url": f"git+{public_url(origin['url'])}@{origin['vcs_info']['commit_id']}"}
