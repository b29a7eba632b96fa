import json
import re
from pathlib import Path

COOKBOOK = Path(__file__).parents[2] / "docs" / "cookbook.md"


def test_every_recipe_passes_its_examples(project):
    recipes = re.findall(r"```yaml\n(.*?)```", COOKBOOK.read_text(), re.DOTALL)
    project.write({".hookfw-hooks.yaml": "\n".join(recipes)})
    report = json.loads(project.hookfw("test", "--json").out)
    assert len(recipes) == 4
    assert report["passed"] and not report["untested"]
