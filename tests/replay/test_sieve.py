from hookfw.api.event import Event
from hookfw.model.project import Project
from hookfw.replay import dry_run
from hookfw.replay.replayable import current_hooks
from support.fake_secrets import GITHUB_TOKEN

CONFIG = """
repos:
  - repo: local
    hooks:
      - {id: no, language: rule, when: {command: deploy}, then: deny, message: No.}
      - {id: trial, language: rule, when: {command: deploy}, then: ask, message: Hm., mode: audit}
      - {id: notes, language: rule, when: {tool: Bash}, paths: ["*.md"], then: ask, message: Hm.}
  - repo: builtin
    hooks:
      - id: auto-approve-readonly
      - {id: block-sudo, paths: ["*.txt"]}
      - id: block-destructive-git
      - id: sanitize-api-keys
"""


def test_calls_judged_together_get_what_each_gets_alone(project):
    project.install(CONFIG, {"package.json": '{"scripts": {"test": "true"}}'})
    commands = ["true", "deploy", "cat a.md", "sudo rm a.txt", "sudo rm b", "git reset --hard"]
    commands += ["npm test", "(" * 200]
    payloads = [{"hook_event_name": "PreToolUse", "tool_input": {"command": c}} for c in commands]
    for text in ("fine", GITHUB_TOKEN):
        payloads.append({"hook_event_name": "PostToolUse", "tool_response": {"stdout": text}})
    events = [Event({"tool_name": "Bash", **payload}, str(project)) for payload in payloads]
    with dry_run.scratch_runner() as runner:
        judge = dry_run.DryRunJudge(current_hooks(Project(str(project))), runner, ())
        alone = [judge.judge(event.changed()) for event in events]
        assert judge.judge_together(events) == alone
    said = {finding.verdict for outcome in alone for finding in outcome.findings}
    assert said >= {"deny", "ask", "approve", "redact"}
    assert any(outcome.looked and not outcome.findings for outcome in alone)
