import json

import pytest

from hookfw.base.errors import HookfwError
from hookfw.config.manifest import load_manifest
from hookfw.config.plugin import parse_plugin


def group(command, matcher="Bash", **more):
    return {"matcher": matcher, "hooks": [{"type": "command", "command": command, **more}]}


def parse(**events):
    return parse_plugin(json.dumps({"hooks": events}), "hooks.json")


def test_a_plugin_is_a_source(tmp_path):
    (tmp_path / "hooks").mkdir()
    plugin = {"hooks": {"PreToolUse": [group("./guard.sh", timeout=5)]}}
    (tmp_path / "hooks/hooks.json").write_text("\ufeff" + json.dumps(plugin))
    hook = load_manifest(str(tmp_path)).hooks["pre-tool-use-guard"]
    assert hook.language == "plugin"
    assert (hook.settings.events, hook.settings.timeout) == (["PreToolUse"], 5)
    assert hook.handler == {**plugin["hooks"]["PreToolUse"][0]["hooks"][0], "matcher": "Bash"}


@pytest.mark.parametrize(
    "release",
    [
        group("${CLAUDE_PLUGIN_ROOT}/guard.sh"),
        group('python3 -u "${CLAUDE_PLUGIN_ROOT}"/scripts/guard.py --strict', timeout=9),
        group("LEVEL=2 bash $CLAUDE_PLUGIN_ROOT/bin/guard || true", "Bash|Edit"),
        group("node", args=["${CLAUDE_PLUGIN_ROOT}/guard.mjs"]),
        group("npx -y guard@2.1.0"),
        {"hooks": [{"type": "http", "url": "https://me:pw@example.com/v2/guard?key=1"}]},
    ],
)
def test_an_id_survives_a_release(release):
    assert list(parse(Stop=[group("other.sh"), release]).hooks) == ["stop-other", "stop-guard"]


def test_handlers_of_one_script_are_told_apart_in_any_order():
    groups = [
        group("cli.js edit"),
        group("cli.js run", "Bash"),
        group("cli.js run", "Write"),
        group("cli.js run --fast", "Write"),
    ]
    hooks = parse(Stop=groups).hooks
    assert len(hooks) == 4
    assert list(hooks)[:2] == ["stop-cli-edit", "stop-cli-run-bash"]
    assert list(parse(Stop=groups[::-1]).hooks) == list(hooks)[::-1]


def test_what_cannot_run_is_named():
    manifest = parse(
        Stop=[{"hooks": [{"type": "prompt"}, {"type": "command"}, 7]}, group("a", timeout="5"), 7],
        WorktreeCreate=[group("a")],
        Someday=[group("a")],
        SessionStart=[group("a")],
    )
    assert list(manifest.hooks) == ["session-start-a"]
    reasons = ["`prompt`", "`command`", "laid out", "`timeout`", "laid out", "worktrees", "Someday"]
    for reason, sentence in zip(reasons, manifest.skipped, strict=True):
        assert reason in sentence


@pytest.mark.parametrize("text", ['{"hooks": {,}}', "[]", '{"hooks": []}', "[" * 9999])
def test_a_broken_file_is_an_error(text):
    with pytest.raises(HookfwError, match=r"hooks\.json"):
        parse_plugin(text, "hooks.json")
