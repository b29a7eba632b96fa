"""A small hook repo whose denials say which release is running."""

MANIFEST = """
- id: no-deploy
  language: python
  entry: guard.py:check
  tools: [Bash]
  parameters:
    word: {type: string, default: deploy}
"""
GUARD = """
from hookfw import deny

def check(ctx):
    if ctx.params["word"] in ctx.tool_input["command"]:
        return deny("release {}")
"""


def release(label):
    return {".hookfw-hooks.yaml": MANIFEST, "guard.py": GUARD.format(label)}


def entry(source, rev="v1.0.0", hooks="[{id: no-deploy}]"):
    return f"  - repo: {source}\n    rev: {rev}\n    hooks: {hooks}\n"


def config(source, rev="v1.0.0", hooks="[{id: no-deploy}]"):
    return "repos:\n" + entry(source, rev, hooks)


def enforced(project, **options):
    """The label of the release that judges a call now."""
    reply = project.bash("deploy", **options)
    assert reply.decision == "deny", reply.text
    return reply.reason.partition("release ")[2].split()[0]
