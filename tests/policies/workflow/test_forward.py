import json
import socket

import pytest

from hookfw.config.manifest import builtin_manifest
from support.fake_secrets import GITHUB_TOKEN
from support.serving import Served
from support.workflow import turn_on


@pytest.fixture
def served():
    with Served("--json") as server:
        yield server


def received(served):
    return json.loads(served.process.stdout.readline())


def test_the_default_address_is_that_of_serve(project):
    url = builtin_manifest().hooks["forward-events"].parameters["url"].default
    assert url == "http://localhost:59948/claude_code/hooks"
    assert "59948" in project.hookfw("serve", "--help").out


def test_the_default_events_arrive_denied_ones_too(project, served):
    url = served.events_url.replace("127.0.0.1", "localhost")
    turn_on(project, "forward-events", beside=["block-sudo"], url=url)
    assert project.send("UserPromptSubmit", prompt="not sent").silent
    assert project.bash("sudo ls é").decision == "deny"
    assert received(served)["tool_input"] == {"command": "sudo ls é"}
    for event in ("Notification", "Stop"):
        assert project.send(event, message="Hello").decision is None
        assert received(served)["hook_event_name"] == event


def test_events_chooses_others(project, served):
    settings = {"events": ["UserPromptSubmit"]}
    turn_on(project, "forward-events", settings=settings, url=served.events_url)
    assert project.bash("ls").silent and project.send("UserPromptSubmit", prompt="Hi").silent
    assert received(served)["prompt"] == "Hi"


def test_a_command_too_complex_to_read_is_forwarded_and_not_judged(project, served):
    turn_on(project, "forward-events", url=served.events_url)
    command = "echo " + "$(" * 5000 + ")" * 5000
    assert project.bash(command).silent
    assert received(served)["tool_input"]["command"] == command


def test_secrets_are_masked_and_the_reply_is_neither_awaited_nor_obeyed(project):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(30)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/in?team=a"
        turn_on(project, "forward-events", url=url).write({".env": "DB_PASSWORD=mango-tandem\n"})
        assert project.bash(f"echo {GITHUB_TOKEN} mango-tandem").silent
        with listener.accept()[0] as connection:
            connection.settimeout(30)
            request = b""
            while not request.endswith(b"}"):
                request += connection.recv(1 << 16) or pytest.fail("The request was cut short.")
            connection.setblocking(False)
            with pytest.raises(BlockingIOError):  # the sender still waits, and the agent does not
                connection.recv(1)
    assert request.startswith(b"POST /in?team=a ") and b"echo [REDACTED: GitHub token]" in request
    assert b"mango" not in request


def test_a_receiver_that_is_down_changes_nothing(project):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/"
        settings = {"on_error": "deny"}
        turn_on(project, "forward-events", beside=["block-sudo"], settings=settings, url=url)
        assert project.bash("ls").silent and project.bash("sudo ls").decision == "deny"


@pytest.mark.parametrize("url", ["localhost/in", "http://", "http://127.0.0.1:port/in"])
def test_a_url_that_cannot_work_is_told_to_the_user(project, url):
    reply = turn_on(project, "forward-events", url=url).bash("ls")
    assert reply.decision is None and "`url`" in reply.notice


def test_an_option_that_a_users_pack_calls_secret_is_masked(project, served):
    project.write({".hookfw.local.yaml": "programs: [{name: acme, secrets: [login --pin]}]\n"})
    turn_on(project, "forward-events", url=served.events_url)
    assert project.bash("acme login --pin 48151623").silent
    assert received(served)["tool_input"]["command"] == "acme login --pin [REDACTED: secret]"
