"""docs/architecture.md guides readers by path, so its paths must follow the code."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "framework/hookfw"
PAGE = (ROOT / "docs/architecture.md").read_text()
# A folder or a Python file, or any file below a folder. Users' files start with a dot or `~`.
PATHS = set(re.findall(r"[` ](\w+\.py|\w+/[\w./-]*)`", PAGE))


def test_every_path_on_the_page_exists():
    assert {"_quickstart.py", "runtime/dispatch.py", "tests/cases/"} <= PATHS
    assert [
        path for path in PATHS if not (PACKAGE / path).exists() and not (ROOT / path).exists()
    ] == []


def test_every_package_is_on_the_page():
    packages = {f"{file.parent.name}/" for file in PACKAGE.glob("*/__init__.py")}
    assert packages - PATHS == set()
