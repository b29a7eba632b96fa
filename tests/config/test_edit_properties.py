"""An edit changes only its own span of any config. PyYAML is the independent reader."""

import copy
import operator
import random
import re
from itertools import takewhile

import pytest
import yaml

from hookfw.config import edit
from hookfw.config.load import parse_config
from support.configs import REVS, random_data, random_text

PATH = "/p/.hookfw.yaml"


@pytest.fixture(params=range(20))
def case(request):
    rng = random.Random(request.param)
    data = random_data(rng)
    return rng, data, random_text(data, rng)


def as_text(value):
    if isinstance(value, dict):
        return {key: as_text(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_text(item) for item in value]
    return str(value).lower() if isinstance(value, bool) else value


def check(before, after, expected):
    """The data is as expected, and comments, BOM and line endings are as they were."""
    assert yaml.load(after, yaml.BaseLoader) == as_text(expected)
    assert re.findall(r"# <\d+>.*\S", after) == re.findall(r"# <\d+>.*\S", before)
    assert after.startswith("\ufeff") == before.startswith("\ufeff")
    assert after.count("\r\n") == (after.count("\n") if "\r\n" in before else 0)


def shared_length(one, other):
    return sum(takewhile(bool, map(operator.eq, one, other)))


def removed(before, after):
    """The one stretch of `before` that holds every change."""
    start = shared_length(before, after)
    end = shared_length(before[start:][::-1], after[start:][::-1])
    return before[start : len(before) - end]


def only_inserts(before, after):
    """Nothing is taken away, but for the `[]` of a list that gets its first item."""
    remaining = iter(after)
    return all(c in remaining for c in before.replace(" []", ""))


def git_index(rng, data):
    return rng.choice([n for n, source in enumerate(data["repos"]) if "rev" in source])


def test_every_layout_loads_as_its_data(case):
    _, data, text = case
    config = parse_config(text, PATH)
    assert config.custom_hooks == data.get("custom_hooks")
    for source, given in zip(config.sources, data["repos"], strict=True):
        assert (source.repo, source.rev) == (given["repo"], given.get("rev", ""))
        assert given["repo"] in source.place.text
        uses = [(use.id, use.enabled, use.params) for use in source.hooks or []]
        hooks = [] if given["hooks"] == "all" else given["hooks"]
        assert uses == [(h["id"], h.get("enabled", True), h.get("params")) for h in hooks]


def test_set_rev_changes_only_the_rev(case):
    rng, data, text = case
    index, rev = git_index(rng, data), rng.choice(REVS)
    old = data["repos"][index]["rev"]
    after = edit.set_rev(text, PATH, index, rev)
    data["repos"][index]["rev"] = rev
    check(text, after, data)
    assert removed(text, after) in old


def test_a_frozen_comment_comes_and_goes(case):
    rng, data, text = case
    index = git_index(rng, data)
    plain = edit.set_rev(text, PATH, index, "a" * 40)
    frozen = edit.set_rev(text, PATH, index, "a" * 40, "v2.0.0")
    assert edit.frozen_tag(frozen, PATH, index) == (None if frozen == plain else "v2.0.0")
    others = [n for n in range(len(data["repos"])) if n != index]
    assert [edit.frozen_tag(frozen, PATH, n) for n in others] == [None] * len(others)
    assert edit.set_rev(frozen, PATH, index, "a" * 40) == plain


def test_custom_hooks_is_set_and_cleared(case):
    rng, data, text = case
    value = rng.choice(["hooks.py", "a b: #c.py", "it's.py", "1.10", '"\\é.py'])
    after = edit.set_custom_hooks(text, PATH, value)
    check(text, after, data | {"custom_hooks": value})
    had_one = data.pop("custom_hooks", None)
    cleared = edit.set_custom_hooks(after, PATH, None)
    check(text, cleared, data)
    assert had_one or cleared == text


def test_adding_a_source_only_inserts(case):
    _, data, text = case
    source = {"repo": "git@example.com:a/b.git", "rev": "1.10", "hooks": [{"id": "x"}]}
    after = edit.add_source(text, PATH, source)
    data["repos"].append(source)
    check(text, after, data)
    assert only_inserts(text, after)


def test_adding_a_hook_only_inserts(case):
    _, data, text = case
    for index, source in enumerate(data["repos"]):
        if source["hooks"] != "all":
            after = edit.add_use(text, PATH, index, "new")
            expected = copy.deepcopy(data)
            expected["repos"][index]["hooks"].append({"id": "new"})
            check(text, after, expected)
            assert only_inserts(text, after)


def test_switching_a_hook_touches_only_its_flag(case):
    rng, data, text = case
    index = rng.randrange(len(data["repos"]))
    hooks = data["repos"][index]["hooks"]
    for position, hook in enumerate([] if hooks == "all" else hooks):
        is_on = hook.get("enabled", True)
        after = edit.set_enabled(text, PATH, index, position, not is_on)
        expected = copy.deepcopy(data)
        changed = expected["repos"][index]["hooks"][position]
        changed["enabled"] = False
        if not is_on:
            del changed["enabled"]
        check(text, after, expected)
        if "enabled" not in hook:
            assert edit.set_enabled(after, PATH, index, position, True) == text
