"""The `@hook` functions of a config's `custom_hooks` file."""

from hookfw.api import decorator
from hookfw.languages.python import Python, load_file
from hookfw.model.hook import Hook


class Custom(Python):
    keys = ()
    entry_is = "file"

    def find(self, hook: Hook, project_dir: str) -> tuple[str, object]:
        load_file(hook.entry, hook.root, project_dir, hook.environment)
        declared = {settings["id"]: function for settings, function in decorator.declared}
        return hook.id, declared.get(hook.id)


LANGUAGE = Custom()
