import os
import tempfile
from pathlib import Path

import pytest

from support.stage import Stage


@pytest.fixture(scope="session")
def outside_temp():
    """A scratch folder that no guard takes for a temp folder."""
    cache = Path(os.environ["HOOKFW_TEST_CACHE"])
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="stage-", dir=cache) as folder:
        yield Path(folder).resolve()


@pytest.fixture(scope="session")
def stage(outside_temp):
    return Stage(outside_temp / "scenes")
