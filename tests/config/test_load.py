import random

import pytest

from hookfw.base.errors import HookfwError
from hookfw.config.load import load_config, parse_config
from support.configs import random_data, random_text


def parse(text):
    return parse_config(text, "c.yaml")


def refusal(text):
    with pytest.raises(HookfwError) as caught:
        parse(text)
    return caught.value


def source(repo="./a", rev="v1", extra=""):
    return f"repos:\n  - repo: {repo}\n    rev: {rev}\n    hooks: all\n    {extra}\n"


def use(line):
    return f"repos:\n  - repo: builtin\n    hooks:\n      - id: block-sudo\n        {line}\n"


@pytest.mark.parametrize("text", ["", "# only a comment\n", "\ufeff", "---\n", "repos:\n"])
def test_an_empty_config_has_no_sources(text):
    assert parse(text).sources == []


def test_a_missing_file_is_an_empty_config(tmp_path):
    assert load_config(str(tmp_path / "none.yaml")).sources == []


@pytest.mark.parametrize("rev", ["1.10", "0123456", "1234e56", "2024-13-45", "1" * 40, "true"])
def test_a_rev_is_taken_as_typed(rev):
    assert parse(source(rev=rev)).sources[0].rev == rev


@pytest.mark.parametrize(
    "repo",
    ["git@example.com:a/b.git", "ssh://git@example.com:22/a", "file:///a b", "../a", "~/a", "a"],
)
def test_any_git_url_or_path_is_a_source(repo):
    assert parse(source(repo)).sources[0].repo == repo


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        (use("enable: false"), 5, "Did you mean `enabled`?"),
        (use("id: other"), 5, "Duplicate key `id`: it is also on line 4"),
        (use("mode: audti"), 5, "Did you mean `audit`?"),
        (use("enabled: no"), 5, "must be true or false"),
        (use("timeout: 0"), 5, "above 0"),
        (use("timeout: '5'"), 5, "number of seconds"),
        (use("tools: Bash"), 5, "must be a list"),
        (use("tools: [*]"), 5, "single quotes"),
        (use("paths: [*.py]"), 5, "If it is a glob"),
        (use("paths: [!keep.py ]"), 5, "YAML tag"),
        (use("events: [pretooluse]"), 5, "Did you mean `PreToolUse`?"),
        (use("events: [WorktreeCreate]"), 5, "would break worktrees"),
        (use("events: []"), 5, "is empty"),
        (use("mode:"), 5, "not empty"),
        (use('params: {a: "\\d"}'), 5, "single quotes"),
        (use("params: {a: [1}"), 5, "not valid YAML"),
        (use("params: {a: 'open}"), 5, "not valid YAML"),
        (use("mode: a\x07"), 5, "control character"),
        (use("") + "      - id: block-sudo\n", 6, "listed twice"),
        ("repos:\n\t- repo: builtin\n", 2, "not tabs"),
        ("repos:\n- repo: builtin\n", 2, "`hooks` is missing"),
        ("repos:\n- repo: builtin\n  hooks: [block-sudo]\n", 3, "`id: ...`"),
        ("repos:\n- repo: bultin\n  hooks: all\n", 2, "Did you mean `builtin`?"),
        ("repos:\n- repo: ./a\n  hooks: all\n", 2, "`rev` is missing"),
        ("repos:\n- repo: builtin\n  rev: v1\n  hooks: all\n", 3, "Unknown key `rev`"),
        ("repos:\n- repo: local\n  hooks: all\n", 3, "must be a list"),
        ("on_error:\xa0deny\nrepos: []\n", 2, "special space (U+00A0)"),
        ("on_error:\xa0deny\n", 1, "special space"),
        ("repos:\n\xa0\xa0- repo: builtin\n", 2, "special space"),
        ("```yaml\nrepos: []\n```\n", 1, "Markdown fence"),
        (use('timeout: "5"'), 5, "Quotes make it text"),
        ("repo: []\n", 1, "Did you mean `repos`?"),
        ("hosts: [claud]\n", 1, "Did you mean `claude`?"),
        ("- repo: builtin\n", 1, "must be a mapping"),
        ("repos: []\n---\nrepos: []\n", 2, "second YAML document"),
        ("repos:\n<<<<<<< HEAD\n=======\n>>>>>>> b\n", 2, "merge conflict"),
        ("repos: &a [*a]\n", 1, "no anchor above"),
        ("new_key: 1\nminimum_hookfw_version: 99.10\n", 2, "needs hookfw 99.10 or newer"),
        ("minimum_hookfw_version: soon\n", 1, "version such as"),
        (source("--upload-pack=x"), 2, "cannot start with `-`"),
        (source("ext::sh -c x"), 2, "remote helper"),
        (source("hg://example.com/a"), 2, "must be a path, or"),
        (source("ssh://-oProxyCommand=x/a"), 2, "host that starts with"),
        (source(rev="--force"), 3, "cannot start with `-`"),
        (source(rev="a:b"), 3, "name of a tag"),
        (source(extra="subdir: a/../.."), 5, "inside its folder"),
        (source(extra="subdir: /etc"), 5, "inside its folder"),
    ],
)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_mistake_is_reported_with_its_line(text, line, said, saved):
    error = refusal(saved(text))
    assert said in str(error)
    assert (error.place.line, error.place.text) == (line, text.split("\n")[line - 1])


def test_an_old_enough_minimum_version_passes():
    assert parse("minimum_hookfw_version: 0.1\non_error: deny").on_error == "deny"


@pytest.mark.parametrize("rest", [", rev: -x}", ", rev: [}", "", ", rev: v1, hooks: all, x: 1}"])
def test_a_token_never_shows_in_an_error(rest):
    error = refusal(f"repos:\n- {{repo: 'https://me:hunter2@example.com/a'{rest}\n")
    assert "example.com/a" in error.place.text
    assert "hunter2" not in str(error) + error.place.text


def test_nested_merges_are_resolved_before_validating():
    config = parse(
        "repos:\n- repo: builtin\n  hooks:\n"
        "  - &a {id: a, mode: audit, timeout: 1}\n"
        "  - &b {<<: *a, id: b, tools: [Bash]}\n"
        "  - {<<: [{timeout: 2}, *b], id: c}\n"
    )
    last = config.sources[0].hooks[2].settings
    assert (last.mode, last.timeout, last.tools) == ("audit", 2, ["Bash"])


def test_empty_params_differ_from_none():
    assert parse(use("params: {}")).sources[0].hooks[0].params == {}
    assert parse(use("params:")).sources[0].hooks[0].params is None


def test_one_repo_may_be_listed_twice_but_not_one_hook():
    again = "  - {repo: ./a, rev: v1, subdir: ./, hooks: [{id: x}]}\n"
    assert [item.subdir for item in parse(source() + again).sources] == ["", ""]
    assert "listed twice" in str(refusal(source() + again * 2))


def test_a_local_hook_has_both_sets_of_keys():
    hook = (
        "{id: a, language: python, entry: 'missing.py:f', mode: ask, enabled: false,"
        " parameters: {n: {type: number, default: 1}}, params: {n: 2}}"
    )
    local = parse(f"repos: [{{repo: local, hooks: [{hook}]}}]").sources[0].hooks[0]
    assert (local.enabled, local.params, local.settings.mode) == (False, {"n": 2}, "ask")
    assert (local.definition.params, local.definition.parameters["n"].default) == ({}, 1)


def doubling(step):
    return "a0: &a0 {k: x}\n" + "".join(
        f"a{n}: &a{n} {step.replace('@', f'*a{n - 1}')}\n" for n in range(1, 60)
    )


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (doubling("[@, @, @]"), "aliases expanded"),
        (doubling("{<<: [@, @, @]}"), "aliases expanded"),
        (doubling("[@]"), "nested more than"),
        ("a: " + "[" * 100_000, "nested more than"),
        ("- " * 100_000, "nested more than"),
        ("#" * 600_000, "over the limit"),
    ],
    ids=["aliases", "merges", "deep aliases", "flow", "block", "size"],
)
def test_input_past_a_limit_is_refused(text, said):
    assert said in str(refusal(text))


@pytest.mark.parametrize("seed", range(10))
def test_a_damaged_config_loads_or_gets_an_error_with_its_file(seed):
    rng = random.Random(seed)
    text = random_text(random_data(rng), rng)
    for _ in range(30):
        at = rng.randrange(len(text))
        junk = rng.choice([*"[]{}:,-?&*!|>'\"%#\t\n\r\\\0", "<<: ", '"\\U99999999"', "", "! "])
        try:
            config = parse(text[:at] + junk + text[at + rng.randint(0, 5) :])
        except HookfwError as error:
            assert error.place.file == "c.yaml"
        else:
            assert all(isinstance(item.rev, str) for item in config.sources)
