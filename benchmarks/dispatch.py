"""What hookfw adds to one tool call, beside bare Python and two other guards.

The peers come from npm and run with no network; they are left out where that cannot be had.
"""

import json
import platform
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from indirect import FILES
from measure import Case, interleave, target
from undo import fill
from workbench import ALL_GUARDS, Workbench, bash

ORDINARY = bash("git status && npm test -- --watch=false 2>&1 | tail -20")
PEERS = ["@claudeye/linux-x64@1.1.0", "cc-safety-net@2.4.5"]
NO_NETWORK = ["unshare", "--net", "--map-root-user"]
RULES = [
    "{{command: tool{n} destroy}}",
    "{{command: git push, branch: release{n}/*}}",
    "{{command: npm publish --tag t{n}}}",
    "{{path: secrets{n}/**}}",
    "{{content: 'TODO{n}\\b'}}",
]


def with_rules(bench: Workbench) -> Path:
    config = ALL_GUARDS
    for source in range(20):
        manifest = "".join(
            f"- {{id: rule-{n}, description: One of many., language: rule, then: deny, "
            f"when: {RULES[n % len(RULES)].format(n=n)}, message: Ask the platform team.}}\n"
            for n in range(source * 10, source * 10 + 10)
        )
        repo = bench.repo(f"source-{source}", {".hookfw-hooks.yaml": manifest})
        config += f"  - {{repo: {repo}, rev: v1.0.0, hooks: all}}\n"
    return bench.installed("with-rules", config)


def with_python_hook(bench: Workbench) -> Path:
    bench.repo("with-python", {"mine.py": "def check(ctx):\n    ctx.commands\n"}, "v0")
    hook = "{id: mine, language: python, entry: 'mine.py:check'}"
    return bench.installed("with-python", f"{ALL_GUARDS}  - {{repo: local, hooks: [{hook}]}}\n")


def whole_call(bench: Workbench) -> Case:
    """Both events of one `npm test`, under the default config, which keeps copies."""
    project = bench.repo("whole-call", FILES, "v0")
    bench.run(project, "hookfw", "init", "--no-input", "--install")
    fill(bench, project, 1000)
    call = {**bash("npm test"), "tool_use_id": "call"}
    response = {"stdout": "Tests  12 passed (12)\n", "stderr": ""}
    case = bench.event("npm test, before and after, with copies", project, call)
    after = {**call, "hook_event_name": "PostToolUse", "tool_response": response}
    second = bench.event("", project, after)
    both = f"{shlex.join(case.argv)}; exec {shlex.join(second.argv)} <'{second.stdin}'"
    case.argv = ["/bin/sh", "-c", both]
    return case


def measure_plugin(folder: Path) -> None:
    """The default hooks each way. Each case has a HOME of its own."""
    root = Path(__file__).resolve().parents[1]
    [group] = json.loads((root / "hooks/hooks.json").read_text())["hooks"]["PreToolUse"]
    cases = []
    for name in ("an entry, default hooks", "the plugin", "the plugin, beside entries"):
        bench = Workbench(tempfile.mkdtemp(dir=folder))
        project = bench.repo("project", {"README.md": ""})
        if "entr" in name:
            bench.run(project, "hookfw", "init", "--no-input", "--install")
        bench.env |= {"CLAUDE_PLUGIN_ROOT": str(root), "CLAUDE_PLUGIN_DATA": f"{bench.home}/data"}
        command = group["hooks"][0]["command"] if "plugin" in name else ""
        cases.append(bench.event(name, project, ORDINARY, command))
    interleave(cases, 60)
    target("the plugin over an entry", cases[1].median / cases[0].median, 1.02)


def peer_cases(bench: Workbench, project: Path, modules: Path) -> list[Case]:
    claudeye = str(modules / "@claudeye/linux-x64/bin/claudeye")
    bench.env["PATH"] += f":{Path(claudeye).parent}"
    bench.run(bench.home, claudeye, "--install-hooks", "all")
    safety_net = str(modules / "cc-safety-net/dist/bin/cc-safety-net.js")
    commands = {
        "claudeye 1.1.0": [claudeye, "--hook", "PreToolUse"],
        "cc-safety-net 2.4.5": ["node", safety_net, "hook", "--claude-code"],
    }
    return [bench.event(name, project, ORDINARY, shlex.join(v)) for name, v in commands.items()]


def measure(bench: Workbench, modules: Path | None) -> None:
    project = bench.installed("guards", ALL_GUARDS)
    floor = Case("python3 -I -S -c pass", [sys.executable, "-I", "-S", "-c", "pass"], project, {})
    ours = bench.event("hookfw, all guards", project, ORDINARY)
    rules = bench.event("  with 200 rules from 20 sources", with_rules(bench), ORDINARY)
    python = bench.event("  with a Python hook of your own", with_python_hook(bench), ORDINARY)
    whole = whole_call(bench)
    others = [
        bench.event("  a call that is approved, and logged", project, bash("git status")),
        bench.event(
            "  a call that is denied, and logged", project, bash("sudo ls"), exit_codes=(2,)
        ),
    ]
    peers = peer_cases(bench, project, modules) if modules else []
    interleave([floor, ours, rules, python, *others, whole, *peers], 60)
    target("hookfw over bare Python", ours.median / floor.median, 1.5)
    target("with a Python hook, over bare Python", python.median / floor.median, 2)
    target("200 rules over none", rules.median / ours.median, 1.25)
    for peer in peers:
        target(f"hookfw over {peer.name}", ours.median / peer.median, 0.5)
    if peers:
        target(f"a whole call over {peers[-1].name}", whole.median / peers[-1].median, 1)
    measure_plugin(bench.folder)


def can_run_peers() -> bool:
    fitting = (platform.system(), platform.machine()) == ("Linux", "x86_64")
    tools = shutil.which("npm") and shutil.which("unshare")
    return bool(fitting and tools) and subprocess.run([*NO_NETWORK, "true"]).returncode == 0


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        if sys.argv[1:]:
            measure(Workbench(folder), Path(sys.argv[1], "node_modules"))
        elif can_run_peers():
            npm = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder]
            subprocess.run([*npm, *PEERS], check=True)
            subprocess.run([*NO_NETWORK, sys.executable, __file__, folder], check=True)
        else:
            print("The peers need Linux x64, npm and network namespaces, so they are left out.")
            measure(Workbench(folder), None)


if __name__ == "__main__":
    main()
