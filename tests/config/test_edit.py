import pytest

from hookfw.base.errors import HookfwError, Place
from hookfw.config import edit
from hookfw.config.load import parse_config
from hookfw.config.model import Source

PATH = "/p/.hookfw.yaml"
BUILTIN = Source("builtin", Place(PATH), [])


def with_rev(rev):
    return f"repos:\n  - rev: {rev}\n    repo: ./a\n    hooks: all\n"


@pytest.mark.parametrize(
    ("old", "rev", "new"),
    [
        ("v1  # keep", "v2", "v2  # keep"),
        ("'v1'", "v2", "'v2'"),
        ('"v1"', "v2", '"v2"'),
        ("v1", "2026.4", '"2026.4"'),
        ("v1", "1234e56", '"1234e56"'),
        ("v1", "0123456", '"0123456"'),
        ("v1", "2024-01-01", '"2024-01-01"'),
        ("1.9", "1.2.3", "1.2.3"),
        ("&r v1", "v2", "&r v2"),
        ("!!str 1.0", "v2", "!!str v2"),
        (">-\n      v1\n", "v2", "v2\n"),
        ("abc  # frozen: v1", "v2", "v2"),
        ("abc  # frozen: v1 ask first", "v2", "v2  # ask first"),
    ],
)
def test_set_rev(old, rev, new):
    assert edit.set_rev(with_rev(old), PATH, 0, rev) == with_rev(new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("v1", "abc  # frozen: v2"),
        ("v1 # why", "abc  # frozen: v2 # why"),
        ("fed # frozen: v1 # why", "abc # frozen: v2 # why"),
    ],
)
def test_freezing(old, new):
    assert edit.set_rev(with_rev(old), PATH, 0, "abc", "v2") == with_rev(new)
    assert edit.frozen_tag(with_rev(new), PATH, 0) == "v2"


def test_a_one_line_item_takes_its_frozen_comment_after_the_brace():
    text = edit.set_rev("repos:\n- {repo: ./a, rev: v1, hooks: all}\n", PATH, 0, "abc", "v2")
    assert text == "repos:\n- {repo: ./a, rev: abc, hooks: all}  # frozen: v2\n"


SHARED = "repos:\n- {repo: ./a, rev: &r v1, hooks: all}\n- {repo: ./b, rev: *r, hooks: all}\n"


def test_an_anchor_that_others_use_is_not_edited():
    with pytest.raises(HookfwError, match=r"yaml:2: .*anchor"):
        edit.set_rev(SHARED, PATH, 0, "v2")


def test_an_alias_is_replaced_where_it_stands():
    assert edit.set_rev(SHARED, PATH, 1, "v2") == SHARED.replace("*r", "v2")


def test_a_merged_key_is_overridden():
    text = "repos:\n- &a {repo: ./a, rev: v1, hooks: all}\n- <<: *a\n  repo: ./b\n"
    assert edit.set_rev(text, PATH, 1, "v2") == text + "  rev: v2\n"


def test_a_shared_list_of_hooks_is_not_edited():
    text = "repos:\n- {repo: ./a, rev: v1, hooks: &h [{id: x}]}\n- {repo: ./b, rev: v1, hooks: *h}"
    for index in (0, 1):
        with pytest.raises(HookfwError, match="anchor or alias"):
            edit.set_enabled(text, PATH, index, 0, False)
        with pytest.raises(HookfwError, match="anchor or alias"):
            edit.add_use(text, PATH, index, "y")


@pytest.mark.parametrize(
    "text",
    ["", "\ufeff", "# note", "# note\r\n", "---\n", "null\n", "{}", "repos:", "repos: ~  # none\n"],
)
def test_a_hook_can_be_added_to_an_empty_config(text):
    after = edit.switch_hook(text, PATH, BUILTIN, "block-sudo", True)
    assert [use.id for use in parse_config(after, PATH).sources[0].hooks] == ["block-sudo"]
    assert after.count("#") == text.count("#")


def test_clearing_the_only_key_leaves_an_empty_config():
    assert edit.set_custom_hooks(edit.set_custom_hooks("", PATH, "a.py"), PATH, None) == ""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_commented_hook_is_uncommented_with_its_params(newline):
    text = (
        "repos:\n- repo: builtin\n  hooks:\n  # - id: a  # A.\n  #   params: {n: 1}\n  # - id: b\n"
    )
    text = text.replace("\n", newline)
    expected = text.replace("# - id: a", "- id: a").replace("#   params", "  params")
    assert edit.switch_hook(text, PATH, BUILTIN, "a", True) == expected


def test_a_comment_under_another_source_stays_a_comment():
    other = "- repo: ./a\n  rev: v1\n  hooks:\n  # - id: x\n"
    text = f"repos:\n- repo: builtin\n  hooks:\n  - id: a\n{other}"
    after = edit.switch_hook(text, PATH, BUILTIN, "x", True)
    assert after == f"repos:\n- repo: builtin\n  hooks:\n  - id: a\n  - id: x\n{other}"


def test_a_new_hook_does_not_come_between_a_hook_and_its_comments():
    text = "repos:\n- repo: builtin\n  hooks:\n  - id: a\n    # mode: audit\n"
    assert edit.add_use(text, PATH, 0, "b") == text + "  - id: b\n"


def test_one_hook_of_hooks_all_is_turned_off_by_a_second_item():
    source = Source("/p/a", Place(PATH), None)
    after = edit.switch_hook(with_rev("v1"), PATH, source, "x", False)
    added = "  - repo: ./a\n    rev: v1\n    hooks:\n      - id: x\n        enabled: false\n"
    assert after == with_rev("v1") + added
    assert edit.switch_hook(with_rev("v1"), PATH, source, "x", True) == with_rev("v1")
