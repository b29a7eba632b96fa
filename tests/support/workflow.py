"""A project with one workflow hook on."""

import json

from support.real_claude import BASE_PATH

OFF_PATH = {"PATH": BASE_PATH}


def turn_on(project, hook, files=None, *, beside=(), settings=None, **params):
    """Install the built-in with these params, and commit."""
    uses = [
        *({"id": other} for other in beside),
        {"id": hook, "params": params, **(settings or {})},
    ]
    project.install(json.dumps({"repos": [{"repo": "builtin", "hooks": uses}]}), files)
    project.commit()
    return project
