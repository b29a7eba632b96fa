import fnmatch
import random

import pytest

from hookfw.base import globs


def test_matching_agrees_with_fnmatch():
    rng = random.Random(0)
    pieces = ["a", "b", "/", "*", "*", "?", "[ab]", "[!a]", "[a-c]", "."]
    for _ in range(20_000):
        pattern = "".join(rng.choices(pieces, k=rng.randrange(6)))
        text = "".join(rng.choices("abc/.", k=rng.randrange(6)))
        assert globs.matches(pattern, text) == fnmatch.fnmatchcase(text, pattern), (pattern, text)


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("*.sql", "/p/db/a.sql", True),
        ("db/*.sql", "/p/db/old/a.sql", False),
        ("db/**/*.sql", "/p/db/a.sql", True),
        ("db/*.sql", "/p/src/db/a.sql", False),
        ("db/*.sql", "/elsewhere/db/a.sql", False),
        ("vendor", "/p/a/vendor/b/c.go", True),
        ("p", "/p/a", False),
        ("/etc/**", "/etc/hosts", True),
        ("../shared/*", "/shared/a", True),
    ],
)
def test_paths_match_as_in_gitignore(pattern, path, expected):
    assert globs.path_matches(pattern, path, "/p") is expected
