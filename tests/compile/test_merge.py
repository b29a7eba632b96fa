"""The three scopes, as `list` shows them and as they are enforced."""

import pytest

from support.scratch import Repo


def builtin(*uses):
    return f"repos: [{{repo: builtin, hooks: [{', '.join(uses)}]}}]\n"


def protecting(branches, more=""):
    return builtin(f"{{id: block-push-master, params: {{{branches}}}{more}}}")


@pytest.fixture
def install(project, home):
    def install(shared, local=None, user=None):
        if user:
            Repo(home).write({".config/hookfw/config.yaml": user})
        project.install(shared, {".hookfw.local.yaml": local} if local else {})
        return {hook["id"]: hook for hook in project.hookfw("list", "--json").json["hooks"]}

    return install


def test_a_hook_is_on_if_any_scope_enables_it(project, install):
    hooks = install(
        builtin("{id: block-sudo}", "{id: block-rm-rf, enabled: false}"),
        builtin("{id: block-sudo, enabled: false}", "{id: block-no-verify, enabled: false}"),
        builtin("{id: block-rm-rf}"),
    )
    assert {id: (hook["scope"], hook["status"]) for id, hook in hooks.items()} == {
        "block-sudo": ("project", "on"),
        "block-rm-rf": ("user", "on"),
        "block-no-verify": ("local", "off"),
    }
    assert project.bash("sudo id").decision == project.bash("rm -rf ~").decision == "deny"


def test_only_params_fall_through(project, install):
    local = protecting("protected_branches: [trunk]", ", mode: audit")
    user = protecting("protected_branches: [main]")
    hook = install(builtin("{id: block-push-master}"), local, user)["block-push-master"]
    assert (hook["status"], hook["params_scope"]) == ("on", "local")
    assert project.bash("git push origin trunk").decision == "deny"
    assert project.bash("git push origin main").silent


def test_empty_params_hold_everyone_to_the_defaults(install):
    hooks = install(protecting(""), protecting("protected_branches: [trunk]"))
    assert hooks["block-push-master"]["params"] == {"protected_branches": ["main", "master"]}


def test_the_first_scope_decides_the_rev(project, install, make_source):
    rule = "- {id: r, description: D, language: rule, when: {command: ls}, then: deny, message: %s}"
    source = make_source({".hookfw-hooks.yaml": rule % "Old."})
    source.commit({".hookfw-hooks.yaml": rule % "New."}, "v2.0.0")
    config = "repos: [{repo: '%s', rev: %s, hooks: all}]"
    hooks = install(config % (source, "v1.0.0"), user=config % (f"file://{source}/", "v2.0.0"))
    assert hooks["r"]["rev"] == "v1.0.0"
    assert project.bash("ls").reason == "Blocked by hookfw: Old. [policies/r]"
