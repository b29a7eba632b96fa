"""No secret rests in the state folder. The commands are data, and are never run."""

import re
from pathlib import Path

import pytest

from hookfw.api.event import Event
from hookfw.base import places
from hookfw.hosts import get_host
from hookfw.hosts.host import Reply
from hookfw.policies.secrets import detector
from hookfw.policies.secrets.masking import mask_about
from hookfw.runtime.duplicates import Turn
from support.authoring import eventually
from support.fake_secrets import noise
from support.other_hosts import send

CONFIG = """
    programs: [{name: shopctl, secrets: [login --pin]}]
    repos:
      - {repo: builtin, hooks: [{id: block-sudo}, {id: keep-copies}]}
"""
CALL = {"hook_event_name": "PreToolUse"}
WAITING = """
    hosts: [claude, gemini]
    repos:
      - repo: local
        hooks:
          - id: advise
            language: system
            entry: >-
              sed 's/.*"command": *"\\([^"]*\\).*/{"hookSpecificOutput": {"hookEventName":
              "PreToolUse", "additionalContext": "Mind \\1"}}/; /Mind/!d'
          - id: late
            language: claude
            events: [Stop]
            async: true
            entry: >-
              sed 's/.*=\\(.*\\)/{"systemMessage": "Signed with \\1"}/' .env
          - {id: unsure, language: rule, when: {command: zip}, then: ask, message: Sure}
"""
OWN_SECRETS = """
    repos:
      - repo: builtin
        hooks:
          - {id: require-gate, params: {commands: [DB_PASSWORD=sunflower true]}}
          - {id: check-before-stop, params: {commands: [DB_PASSWORD=sunflower true]}}
      - repo: local
        hooks:
          - id: sign
            language: system
            tools: [Read]
            entry: API_TOKEN=sunflower; echo $API_TOKEN | tr a-z A-Z >&2; exit 2
          - id: report
            language: claude
            events: [PreCompact]
            entry: http://me:sunflower@localhost:1/hook
            headers: {X-Api-Key: sunflower}
"""
MASKED = """
zip -P @@ a.zip a
/usr/bin/zip -rP '@@' a.zip src
cd out && unzip -P@@ a.zip
7z a -p@@ a.7z a
openssl enc -aes-256-cbc -salt -k @@ -in a -out b
openssl pkcs12 -export -passin @@ -passout @@
keytool -genkeypair -dname "CN=a, O=b" -storepass @@ -keypass @@
ssh-keygen -p -P @@ -N @@ -f key
security unlock-keychain -p @@ build.keychain
security add-generic-password -a me -w @@
mysqldump -u root -p@@ shop
ldapsearch -xw @@ -b dc=a
ssh lab "redis-cli -a @@ ping"
twine upload -u me -p @@ dist/a.whl
dotnet nuget push a.nupkg -k @@
az keyvault secret set --name a --value=@@
aws ssm put-parameter --name a --value @@
redis-cli -h cache AUTH @@
nmcli dev wifi connect Cafe password @@
Connect-VIServer -User me -Password @@
ConvertTo-SecureString '@@' -AsPlainText -Force
net use Z: //files/share /user:me @@ /persistent:no
cmdkey /add:files /user:me /pass:@@
"""
KEPT = """
zip -r a.zip src && grep -P word a
gzip -k a; unzip -p a.zip b
openssl req -key a.key -keyout b.key
openssl version; pytest -k slow
mysql -p shop -P 3306
security find-generic-password -w -s mail
poetry add -t dev; gh pr create --body text
zip -P "$PASSWORD" a.zip a
New-LocalUser me -Password (Read-Host) ; ConvertTo-SecureString $plain
"""


@pytest.mark.parametrize("command", MASKED.strip().splitlines())
def test_a_packs_secret_option_is_masked(command):
    masked = detector.mask(command.replace("@@", "sunflower"))
    assert masked == command.replace("@@", "[REDACTED: secret]")
    assert detector.mask(masked) == masked


@pytest.mark.parametrize("command", KEPT.strip().splitlines())
def test_other_options_are_kept(command):
    assert detector.mask(command) == command


def stored(folder=""):
    """Return the name and the content of each file in the state folder."""
    files = [path for path in Path(places.state_dir(), folder).rglob("*") if path.is_file()]
    ours = [path for path in files if not path.name.startswith("bundle")]
    return b"".join(bytes(path) + path.read_bytes() for path in ours)


def test_no_record_of_a_call_or_a_denial_holds_a_secret(project):
    secrets = ["sunflower", "moon beam", "48291375", noise(20), noise(21)]
    project.install(CONFIG)
    project.git("remote", "add", "origin", f"https://me:{secrets[4]}@example.com/a.git")
    env = {"SIGNING": secrets[3]}
    calls = "zip -P {} a.zip a; {sudo} openssl enc -k '{}'; shopctl login --pin {}; ./sign {}"
    for number, sudo in enumerate(["", "sudo"]):
        command, fields = calls.format(*secrets, sudo=sudo), {"tool_use_id": str(number)}
        assert project.bash(command, env=env, **fields).decision == ("deny" if sudo else None)
        assert b"./sign [REDACTED: value of SIGNING]" in stored()
        project.write({"a.zip": "new"})
        project.tool("Bash", {"command": command}, "PostToolUse", tool_response={}, **fields)
    assert [word for one in secrets for word in one.split() if word.encode() in stored()] == []


@pytest.mark.parametrize(
    "command",
    ["echo SIGNING=@@ >> .env", "sed -i 's/^SIGNING=.*/SIGNING=@@/g' .env", 'PORT=1 A="@@" ./run'],
)
def test_a_variable_that_the_call_itself_sets_is_masked(command):
    event = Event({**CALL, "tool_input": {"command": command.replace("@@", noise(20))}}, "/nowhere")
    masked = mask_about(event, event.tool_input["command"])
    assert re.sub(r"\[REDACTED: value of \w+]", "@@", masked) == command
    assert noise(20) not in mask_about(event, f"It sets {noise(20)}.")


def test_the_note_for_another_entry_holds_no_secret():
    reason = "Blocked: `sudo zip -P sunflower a.zip`"
    body = {
        "hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": reason}
    }
    with Turn(CALL) as turn:
        turn.share(Reply(body, reason, 2), Event(CALL, "/nowhere"))
    assert b"zip -P [REDACTED" in stored() and b"sunflower" not in stored()


def test_a_rewritten_call_with_a_secret_is_not_noted_nor_rewritten_twice():
    rewritten, copilot = {"command": "zip -P sunflower a.zip"}, get_host("copilot")
    with Turn(CALL, host=copilot) as turn:
        turn.share(Reply({"modifiedArgs": rewritten}), Event(CALL, "/nowhere"))
    assert b"sunflower" not in stored()
    with Turn(CALL, host=copilot) as retry:
        assert retry.earlier_reply is None
    with Turn({**CALL, "tool_input": rewritten}, host=copilot) as following:
        assert following.earlier_reply.body == {}


def test_what_waits_for_a_later_event_holds_no_secret(project):
    project.install(WAITING, {".env": f"SIGNING={noise(20)}\n"})
    call = {"command": "cd a/ && zip -P sunflower a.zip"}
    send(project, "gemini", "BeforeTool.run_shell_command", tool_input=call)
    assert project.tool("Bash", call).decision == "ask"
    project.send("Stop")
    assert eventually(lambda: b"Signed with" in stored("held"))  # the plan has these words too
    assert b"Mind " in stored()
    assert b"sunflower" not in stored() and noise(20).encode() not in stored()
    assert project.send("UserPromptSubmit").notice == "Signed with [REDACTED: value of SIGNING]"


def test_a_configs_own_secrets_are_used_and_not_kept_with_the_state(project):
    project.install(OWN_SECRETS)
    project.commit()
    project.hookfw("gate")
    project.send("SessionStart")
    assert project.bash("git commit -m a").silent
    project.write({"a.py": "changed"})
    project.send("Stop")
    assert b"sunflower" not in stored()
    project.write({".hookfw.yaml": "repos: [{repo: 'https://me:sunflower@localhost/a', rev: 1}"})
    assert "SUNFLOWER" in project.tool("Read", {}).reason
    assert b"sunflower" not in stored()
    project.write({".hookfw.yaml": CONFIG})
    project.bash("ls")
    assert not any(Path(places.data_dir()).glob("plans/*"))


def test_a_packs_secrets_must_be_options(project):
    project.write({".hookfw.yaml": "programs: [{name: shopctl, secrets: login pin}]\n"})
    assert "must end in options" in project.hookfw("validate", code=1).text
