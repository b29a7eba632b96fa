import runpy
from pathlib import Path

from hookfw.config.manifest import builtin_manifest

GENERATOR = Path(__file__).parents[2] / "docs/generate_builtin_hooks.py"


def test_the_reference_page_is_current():
    generator = runpy.run_path(str(GENERATOR))
    page = generator["PAGE"].read_text(encoding="utf-8")
    assert page == generator["render"](), "run python docs/generate_builtin_hooks.py"


def test_every_hook_and_param_is_described():
    for hook in builtin_manifest().hooks.values():
        assert hook.description, hook.id
        for name, parameter in hook.parameters.items():
            assert parameter.description, f"{hook.id}: {name}"
