"""The files of a hook that lives outside the cache, where an agent could edit them."""

import os
import re

from hookfw.runtime.hook import Hook

_SCRIPTS = (".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl")
_ROOT = re.compile(r"\$\{?(HOOKFW_SOURCE|CLAUDE_PROJECT_DIR)\}?/")


def local_code(hook: Hook) -> list[str]:
    if hook.commit or not hook.root:
        return []
    if hook.language != "system":
        return (
            [os.path.normpath(os.path.join(hook.root, hook.entry_file))] if hook.entry_file else []
        )
    words = re.split(r"[\s;&|<>()]+", _ROOT.sub("", re.sub("[\"']", "", hook.entry)))
    paths = (os.path.normpath(os.path.join(hook.root, os.path.expanduser(word))) for word in words)
    return [path for path in paths if _is_script(path)]


def _is_script(path: str) -> bool:
    return os.path.isfile(path) and (path.endswith(_SCRIPTS) or os.access(path, os.X_OK))
