"""The table of scopes is the only code that knows their names."""

import ast
import re
import shutil
import sys
from pathlib import Path

import hookfw
from hookfw.model.scopes import SCOPES
from support.scratch import Repo, run

PACKAGE = Path(hookfw.__file__).parent
TABLE = "model/scopes.py"
# "local" is also a kind of `repo`, and "project" a template and a field of the log.
ABOUT_SCOPES = re.compile(r"(?i)scope|receipt|(_config|_path|install|settings_files)\(")


def names_a_scope(node):
    parts = list(ast.iter_child_nodes(node))
    parts += [
        item for part in parts if isinstance(part, ast.Tuple | ast.List) for item in part.elts
    ]
    named = any(isinstance(part, ast.Constant) and part.value in SCOPES for part in parts)
    return named and ABOUT_SCOPES.search(ast.unparse(node))


def test_no_other_file_names_a_scope():
    found = [
        f"{path}:{node.lineno}"
        for path in PACKAGE.rglob("*.py")
        if path != PACKAGE / TABLE
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Compare | ast.Call | ast.Subscript) and names_a_scope(node)
    ]
    assert found == []


def test_scopes_can_be_renamed_and_added_in_the_table_alone(project, home, tmp_path):
    copy = shutil.copytree(PACKAGE, tmp_path / "packages/hookfw")
    table = (copy / TABLE).read_text()
    for name in SCOPES:
        table = table.replace(f'"{name}"', f'"{name[::-1]}"')
    row = '"team": ScopeTraits("ours", "team.yaml", "home", places.home),'
    (copy / TABLE).write_text(table.replace("ScopeTraits] = {", "ScopeTraits] = {" + row))

    def changed_hookfw(*args):
        done = run([sys.executable, "-m", "hookfw", *args], project.path, env=env)
        assert done.code == 0, done.text
        return done

    env = {"PYTHONPATH": copy.parent}
    config = "repos: [{repo: builtin, hooks: [{id: %s}]}]\n"
    Repo(home).write({"team.yaml": config % "block-sudo"})
    project.write({".hookfw.yaml": config % "block-rm-rf"})
    changed_hookfw("install", "--scope", "team")
    command = Repo(home).entry_command()
    assert project.bash("sudo id", command=command).decision == "deny"
    assert project.bash("rm -rf ~", command=command).decision is None  # the clone is not trusted
    changed_hookfw("install")
    changed_hookfw("enable", "block-no-verify", "--scope", "lacol")
    hooks = changed_hookfw("list", "--json").json["hooks"]
    assert [hook["scope"] for hook in hooks] == ["team", "tcejorp", "lacol"]
    assert project.bash("rm -rf ~").decision == "deny"
    changed_hookfw("doctor")
