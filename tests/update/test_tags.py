import random

import pytest

from hookfw.update.tags import newest_tag


@pytest.mark.parametrize(
    ("current", "tags", "expected"),
    [
        ("v1.9.0", "v1.9.0 v1.10.0 v1.2.0", "v1.10.0"),
        ("v1.9.4", "v0.6.1 v1.9.4", None),
        ("v1.0.0", "v1.1.0 v2.0.0rc1 v2.0.0-beta.2 v2.0.0.dev1 v2.0.0-SNAPSHOT nightly", "v1.1.0"),
        ("v1.0.0", "v1.1.0 dict-v3.0.0 2.0.0", "v1.1.0"),
        ("dict-v0.2.0", "v1.1.0 dict-v0.3.0 dict-extra-v9.0.0", "dict-v0.3.0"),
        ("k8s-1.2", "k8s-1.3 k9s-2.0", "k8s-1.3"),
        ("py3.11/v1.0", "py3.12/v1.0 py3.11/v1.1", "py3.11/v1.1"),
        ("@acme/hooks@1.0.0", "@acme/hooks@1.1.0 @acme/web@2.0.0", "@acme/hooks@1.1.0"),
        ("v2.0.0rc1", "v1.9.0 v2.0.0rc2", None),
        ("v2.0.0rc1", "v2.0.0rc2 v2.0.0", "v2.0.0"),
        ("v1.0.0", "v1.0.0.post1 v1.0", "v1.0.0.post1"),
        ("v1.0.0", "v1.0.1+build.5", "v1.0.1+build.5"),
        ("v1.0.0", "v2 v2.0.0 v20240101", "v2.0.0"),
        ("v1", "v1 v2 v2.0.0", "v2.0.0"),
        ("v9", "v10 v11rc1", "v10"),
        ("2025.12", "2026.4 2026.10", "2026.10"),
        ("2024-01-01", "2024-01-02 2023-12-31", "2024-01-02"),
        (None, "v1.0.0 v1.1.0 dict-v3.0.0 nightly-20260101", "v1.1.0"),
        (None, "hooks-1.0 hooks-1.1", "hooks-1.1"),
        (None, "a-1.0 b-1.1", None),
        (None, "nightly nightly-20260101", None),
    ],
)
def test_newest_stable_tag(current, tags, expected):
    assert newest_tag(tags.split(), current) == expected


def test_prereleases_are_ordered():
    suffixes = [".dev1", "a1", "-beta.2", "-beta.10", "rc1", "-rc.2", "", ".post1"]
    ladder = [f"v2.0.0{suffix}" for suffix in suffixes]
    for top, tag in enumerate(ladder, 1):
        assert newest_tag(reversed(ladder[:top]), "v1.0.0", pre=True) == tag


def test_any_versions_give_the_highest_and_never_a_lower_one():
    dice = random.Random(1)
    for _ in range(300):
        versions = [tuple(dice.randrange(12) for _ in range(3)) for _ in range(6)]
        tags = {version: "v{}.{}.{}".format(*version) for version in versions}
        noise = ["x" + "".join(dice.choices("v0123456789.-+rc/", k=9)) for _ in range(6)]
        expected = tags[max(versions)] if max(versions) > versions[0] else None
        assert newest_tag([*tags.values(), *noise], tags[versions[0]]) == expected
