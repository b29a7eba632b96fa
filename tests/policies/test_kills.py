"""Kills, judged against idle processes that the tests start. The commands are never run."""

import os
import shutil
import socket
import subprocess
from types import SimpleNamespace

import pytest

from hookfw.world.processes import Proc, Tools

TAG = f"t{os.getpid()}"  # in each name, so that no other process on the machine matches


@pytest.fixture(scope="module")
def running(stage, tmp_path_factory):
    """`web` is the project's, and `job` the user's. Each listens on a port of its own."""
    folder, started = tmp_path_factory.mktemp("programs"), {}

    def start(name, cwd, held):
        program = shutil.copy("/bin/sh", folder / f"{name}{TAG}")
        argv = [program, "-c", "echo; read line", f"--{name}-{TAG}", "token=s3cret"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        started[name] = subprocess.Popen(argv, cwd=cwd, pass_fds=[held.fileno()], **pipes)
        started[name].stdout.readline()
        with held:
            return held.getsockname()[1]

    stage.set([])
    web = start("web", stage.project / "src", socket.create_server(("127.0.0.1", 0)))
    job = start("job", stage.home, socket.create_server(("127.0.0.1", 0)))
    api = socket.create_server(("127.0.0.1", 0))
    start("tab", stage.home, socket.create_connection(api.getsockname()))
    ports = {"WEB": web, "JOB": job, "API": start("api", stage.project.path, api)}
    yield SimpleNamespace(ports=ports, pids={name: one.pid for name, one in started.items()})
    for process in started.values():
        process.communicate()


def reply_to(stage, running, command):
    for name, port in running.ports.items():
        command = command.replace(f"{name}PORT", str(port))
        command = command.replace(f"{name}PID", str(running.pids[name.lower()]))
    return stage.reply({"command": command.replace("@", TAG)})


# NAME stands for each of `web` and `job` in turn.
KILLS = [
    "pkill NAME@",
    "pkill -TERM -f -- --NAME-@",
    "pkill -9 -x NAME@ || true",
    "pkill -fi 'none@|UPPER-@'",
    "pkill -f 'NAME@[[:space:]]-c'",
    "killall -KILL none@ NAME@",
    "killall -r '^NAME@'",
    "taskkill //F //IM NAME@.exe",
    "taskkill /PID UPPERPID",
    "kill -s KILL UPPERPID",
    "pgrep NAME@ | xargs kill",
    "pgrep -f @ | xargs echo; kill -9 $(pgrep NAME@)",
    "for p in $(pidof NAME@); do kill $p; done",
    "pgrep NAME@ | while read p; do kill $p; done",
    "ps aux | grep @ | grep -v grep | grep NAME | awk '{print $2}' | xargs -r kill -9",
    "ids=$(ps -ef | awk '/NAME@/ && !/awk/ {print $2}'); kill $ids",
    "ps ax | awk '/NAME@/ { system(\"kill \" $1) }'",
    "lsof -ti:UPPERPORT | xargs kill -9",
    "kill $(lsof -t -i tcp:UPPERPORT)",
    "fuser -k UPPERPORT/tcp",
    "npx kill-port UPPERPORT",
    "pwsh -c 'Stop-Process -Name NAME@* -Force'",
    "pwsh -c 'Get-Process NAME@ -ErrorAction SilentlyContinue | Stop-Process'",
    "pwsh -c 'gps | Where-Object { $_.ProcessName -like \"NAME@*\" } | % { $_.Kill() }'",
    "pwsh -c 'Stop-Process -Id (Get-NetTCPConnection -LocalPort UPPERPORT).OwningProcess'",
    "cmd /c 'taskkill /f /im NAME@.exe'",
    "ps aux | sed -n '/NAME@/p' | awk '{print $2}' | xargs kill",
    "ps aux | grep '\\<\\(NAME\\|x\\)@\\>' | grep -v $$ | awk '{print $2}' | xargs kill",
    "ps aux | awk '{ if ($0 ~ /none@/ || $0 ~ /NAME@/) print $2 }' | xargs kill",
    "{ ps aux | grep none@; ps aux | grep NAME@; } | awk '{print $2}' | xargs kill",
    "pgrep NAME@ | grep -E '^[0-9]+$' | xargs kill",
    "kill -- -UPPERPID",
    "ss -ltnp 'sport = :UPPERPORT' | grep -oP 'pid=\\K\\d+' | xargs kill",
    "netstat -ano | findstr :UPPERPORT | awk '{print $5}' | xargs -I{} taskkill //PID {}",
    "lsof -i -P | grep ':UPPERPORT (LISTEN)' | awk '{print $2}' | xargs kill",
    "lsof -t -c NAME@ | xargs kill",
    "npx fkill-cli none@ :UPPERPORT",
    "node -e 'process.kill(UPPERPID)'",
    "wmic process where \"name='NAME@.exe'\" delete",
    "taskkill /FI 'ImageName eq NAME@*'",
    "pwsh -c 'gps *@ | ? { $_.Id -eq UPPERPID -and $_.CPU -gt 1 } | % Kill'",
    "pwsh -c 'gps web@, job@ | ? Name -notlike OTHER* | kill'",
    "pwsh -c 'gcim Win32_Process | ? CommandLine -match NAME-@ | icim -Name Terminate'",
    "pwsh -c 'netstat -ano | sls :UPPERPORT | % { kill (-split $_)[-1] }'",
]


@pytest.mark.parametrize("kill", KILLS)
def test_it_asks_only_about_what_is_not_the_projects(stage, running, kill):
    own = kill.replace("UPPER", "WEB").replace("OTHER", "job").replace("NAME", "web")
    other = kill.replace("UPPER", "JOB").replace("OTHER", "web").replace("NAME", "job")
    assert reply_to(stage, running, own).out == "{}"
    reply = reply_to(stage, running, other)
    assert reply.decision == "ask" and f"`job{TAG}` (pid {running.pids['job']})" in reply.reason
    assert "s3cret" not in reply.reason


@pytest.mark.parametrize(
    "command",
    [
        "pkill -f nothing@",
        "pkill -x job",
        "pkill job-@",
        "pkill -0 job@; kill -s USR1 JOBPID",
        "pkill -P $$",
        "pkill -u nobody@ job@",
        "sleep 9 & kill $! %1 $(cat server.pid)",
        "pgrep job@; killall",
        "lsof -ti:APIPORT -sTCP:LISTEN | xargs kill",
        "lsof -i:APIPORT | grep LISTEN | awk '{print $2}' | xargs kill",
        "docker exec app pkill job@",
        "python -c 'import os; os.kill(JOBPID, 0)'",
        "taskkill /IM job@.exe /FI 'WindowTitle eq mine'",
    ],
)
def test_what_ends_nothing_of_anyone_elses_passes(stage, running, command):
    assert reply_to(stage, running, command).out == "{}"


@pytest.mark.parametrize(
    ("command", "says"),
    [
        ("lsof -ti:APIPORT | xargs kill", "`tab"),  # a browser that has the page open
        ("kill $PPID", "the agent itself"),
        ("kill $(ps -o ppid= -p $$)", "the agent itself"),
        ("fuser -km ~", "`job"),
        ("pwsh -c 'gps *@ | ? { $_.Name -eq \"web@\" -or $_.CPU -gt 1 } | kill'", "`job"),
        ("kill -9 -1", "the agent itself"),
        ('pkill -f "$NAME"', "is not known"),
        ('ps aux | awk "/$NAME/ {print \\$2}" | xargs kill', "is not known"),
        ('ps aux | awk "\\$11 == \\"$NAME\\" {print \\$2}" | xargs kill', "is not known"),
        ("ps aux | sed -n \"/$NAME/p\" | awk '{print $2}' | xargs kill", "is not known"),
    ],
)
def test_it_says_why(stage, running, command, says):
    reply = reply_to(stage, running, command)
    assert reply.decision == "ask" and says in reply.reason


def test_from_wsl_the_processes_of_windows_cannot_be_seen(stage):
    for command in ("taskkill.exe /IM none.exe", "powershell.exe 'Stop-Process -Name none'"):
        assert stage.reply({"command": command}).out == "{}"
        reply = stage.reply({"command": command, "env": {"WSL_DISTRO_NAME": "Debian"}})
        assert reply.decision == "ask" and "WSL" in reply.reason


@pytest.mark.skipif(not (os.path.isdir("/proc/1") and shutil.which("lsof")), reason="needs both")
def test_ps_and_lsof_say_what_proc_does(running):
    proc, tools = (
        [vars(one) for one in source.processes() if one.pid in running.pids.values()]
        for source in (Proc(), Tools())
    )
    assert len(proc) == 4 and proc == tools
    proc, tools = Proc().sockets(), Tools().sockets()
    assert all(proc[pid] == tools[pid] != set() for pid in running.pids.values())
