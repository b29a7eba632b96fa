import importlib

import pytest

from hookfw.base.errors import HookfwError
from hookfw.config.manifest import builtin_manifest, load_manifest


@pytest.fixture
def load(tmp_path):
    folder = tmp_path / "source"
    folder.mkdir()
    (folder / "a.py").write_text("raise SystemExit('never run')\n")
    (tmp_path / "outside.sh").write_text("")
    (folder / "link.sh").symlink_to("../outside.sh")
    (folder / "up").symlink_to("..")

    def load(keys):
        (folder / ".hookfw-hooks.yaml").write_text(f"- {{id: x, {keys}}}\n")
        return load_manifest(str(folder)).hooks["x"]

    return load


PYTHON = "language: python, entry: 'a.py:f'"
RULE = "language: rule, then: deny, message: Do not."


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("language: script, entry: ../outside.sh", "leaves the source"),
        ("language: script, entry: /bin/sh", "leaves the source"),
        ("language: script, entry: link.sh", "leaves the source"),
        ("language: node, entry: up/outside.sh", "leaves the source"),
        ("language: python, entry: 'b.py:f'", "has no file `b.py`"),
        ("language: python, entry: a.py", "file.py:function"),
        ("language: python", "`entry` is missing"),
        ("language: pyton, entry: 'a.py:f'", "Did you mean `python`?"),
        ("entry: 'a.py:f'", "`language` is missing"),
        ("language: http, entry: example.com", "http or https URL"),
        (f"{PYTHON}, when: {{command: a}}", "Unknown key `when`"),
        (f"{PYTHON}, description: One, two", "needs quotes"),
        (f"{PYTHON}, additional_dependencies: [--index-url=x]", "cannot start with `-`"),
        (f"{PYTHON}, parameters: {{n: {{type: number}}}}", "`default` is missing"),
        (f"{PYTHON}, parameters: {{n: {{type: number, default: a}}}}", "must be a number"),
        (f"{PYTHON}, examples: [{{bash: a, expect: blocked}}]", "cannot be `blocked`"),
        (f"{PYTHON}, examples: [{{expect: deny}}]", "names no tool"),
        (f"{PYTHON}, examples: [{{bash: a, tool: Read, expect: deny}}]", "both `bash` and `tool`"),
        (f"{PYTHON}, examples: [{{bash: a, params: {{n: 1}}, expect: deny}}]", "no param `n`"),
        (f"{PYTHON}, examples: [{{bash: a, files: {{../x: a}}, expect: deny}}]", "inside its"),
        ("language: builtin, entry: sanitise-api-keys", "Did you mean `sanitize-api-keys`?"),
        ("language: builtin, entry: warn-large-file-write, params: {kb: 1}", "no param `kb`"),
        ("language: builtin, entry: warn-large-file-write, params: {threshold_kb: a}", "a number"),
        (RULE, "no condition"),
        (f"{RULE}, when: {{comand: a}}", "Did you mean `command`?"),
        (f"{RULE}, when: {{content: '('}}", "not a valid regex"),
        (f"{RULE}, unless: {{input: {{a: '('}}}}", "not a valid regex"),
        (f"{RULE}, when: {{input: {{}}}}", "is empty"),
        (f"{RULE}, when: {{url: 'https://a.example'}}", "no scheme, port or path"),
        (f"{RULE}, when: {{tool: 'a|b'}}", "not a regex"),
        (f"{RULE}, when: {{tool: Write, command: a}}", "none of these tools"),
        (f"{RULE}, when: {{prompt: a}}, unless: {{url: b}}", "never hold together"),
        (f"{RULE}, when: {{command: []}}", "is empty"),
        (f"{RULE}, when: {{prompt: a, command: b}}", "never hold together"),
        (f"{RULE}, when: {{prompt: a}}, events: [PreToolUse]", "never hold on these events"),
        (f"{RULE}, when: {{path: a}}, events: [Stop]", "never hold on these events"),
        (f"{RULE}, when: {{command: a}}, tools: [Write]", "none of these tools"),
        (f"{RULE}, when: {{path: a}}}}\n- {{id: x, {PYTHON}", "also on line 1"),
    ],
)
def test_a_mistake_is_refused(load, keys, said):
    with pytest.raises(HookfwError) as caught:
        load(keys)
    assert said in str(caught.value)
    assert "id: x" in caught.value.place.text


def test_rule_conditions_become_lists(load):
    rule = load(f"{RULE}, when: {{command: git push, branch: [main, 1.10]}}").rule
    assert rule["when"] == {"command": ["git push"], "branch": ["main", "1.10"]}


def test_a_prompt_rule_listens_to_prompts(load):
    hook = load(f"{RULE}, when: {{prompt: a}}, examples: [{{prompt: a, expect: deny}}]")
    assert hook.settings.events == ["UserPromptSubmit"]
    assert hook.examples[0].payload == {"hook_event_name": "UserPromptSubmit", "prompt": "a"}


def test_an_example_takes_the_first_event_that_fits(load):
    cases = "{expect: deny}, {bash: ls, expect: ask}, {tool: Read, response: [1], expect: redact}"
    hook = load(f"{PYTHON}, events: [Stop, PreToolUse, PostToolUse], examples: [{cases}]")
    stop, bash, read = (example.payload for example in hook.examples)
    assert stop == {"hook_event_name": "Stop"}
    assert (bash["hook_event_name"], bash["tool_input"]) == ("PreToolUse", {"command": "ls"})
    assert (read["hook_event_name"], read["tool_response"]) == ("PostToolUse", [1])


def test_a_preset_holds_only_its_own_values(load):
    hook = load("language: builtin, entry: block-hardcoded-secrets, params: {allow_paths: [1.10]}")
    assert hook.params == {"allow_paths": ["1.10"]}


def test_a_manifest_that_links_out_is_not_read(tmp_path):
    (tmp_path / ".hookfw-hooks.yaml").symlink_to("/dev/zero")
    with pytest.raises(HookfwError, match="leaves the source"):
        load_manifest(str(tmp_path))


def test_a_folder_with_no_manifest_is_not_a_source(tmp_path):
    with pytest.raises(HookfwError, match=r"no \.hookfw-hooks\.yaml"):
        load_manifest(str(tmp_path))


def test_every_builtin_entry_names_a_function():
    hooks = builtin_manifest().hooks
    assert "sanitize-api-keys" in hooks
    for definition in hooks.values():
        module, _, function = definition.entry.partition(":")
        assert callable(getattr(importlib.import_module(module), function))
