"""Rules that keep a client from committing. Claude Code's are in test_claude_refusals.py."""

import json

import pytest

from memory_harness import hosts
from memory_harness.hosts.gemini import deny_rules as gemini_rules
from tests.support.recorded import process_with

CODEX, CODEX_USER = ".codex/rules/git.rules", "~/.codex/rules/default.rules"
GEMINI, GEMINI_ADMIN = "~/.gemini/policies/git.toml", "admin/policies/git.toml"
QWEN = ".qwen/settings.json"
OPENCODE, OPENCODE_USER = "opencode.json", "~/.config/opencode/opencode.json"


def prefix_rule(pattern, decision="forbidden"):
    return f'prefix_rule(pattern={pattern}, decision="{decision}")\n'


def policy(match, decision="deny", priority=100):
    fields = f'{match}\ndecision = "{decision}"\npriority = {priority}'
    return f'[[rule]]\ntoolName = "run_shell_command"\n{fields}\n'


def deny(rule):
    return {"permissions": {"deny": [rule]}}


def bash(rules):
    return {"permission": {"bash": rules}}


GIT, COMMIT = 'commandPrefix = "git"', 'commandPrefix = "git commit"'


@pytest.fixture
def denial(tmp_path, monkeypatch):
    root = tmp_path / "shop"
    monkeypatch.setattr(gemini_rules, "SYSTEM_FOLDERS", (str(root / "admin"),))

    def said(host, written, pid=0):
        for name, content in written.items():
            path = root / name.replace("~", str(tmp_path / "home"))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content if isinstance(content, str) else json.dumps(content))
        return hosts.load(host).commit_denial(str(root), pid)

    return said


@pytest.mark.parametrize(
    ("host", "path", "content", "rule"),
    [
        ("codex", CODEX, prefix_rule(["git", "commit"]), "that forbids ['git', 'commit']"),
        (
            "codex",
            CODEX_USER,
            prefix_rule("UNKNOWN") + prefix_rule(["git", ["push", "commit"]]),
            "that forbids ['git', ['push', 'commit']]",
        ),
        (
            "codex",
            CODEX,
            prefix_rule(["git"]) + prefix_rule(["git", "commit"], "allow"),
            "that forbids ['git']",
        ),
        ("gemini", GEMINI, policy(COMMIT), "commandPrefix = 'git commit'"),
        ("gemini", GEMINI, policy(GIT) + policy(COMMIT, "allow", 9), "commandPrefix = 'git'"),
        ("gemini", GEMINI, policy('commandRegex = "git (c|p)"'), "commandRegex = 'git (c|p)'"),
        ("gemini", GEMINI, policy("argsPattern = ':\"git '"), "argsPattern = ':\"git '"),
        ("gemini", GEMINI, policy(""), "toolName = 'run_shell_command'"),
        (
            "gemini",
            ".gemini/settings.json",
            {"tools": {"exclude": ["run_shell_command"]}},
            "that excludes run_shell_command",
        ),
        ("qwen", QWEN, deny("Bash(git commit:*)"), "Bash(git commit:*)"),
        ("qwen", QWEN, deny("Shell(git commit)"), "Shell(git commit)"),
        ("qwen", QWEN, deny("run_shell_command"), "run_shell_command"),
        ("qwen", f"~/{QWEN}", {"tools": {"exclude": ["ShellTool(git)"]}}, "ShellTool(git)"),
        ("opencode", OPENCODE, bash({"git commit *": "deny"}), '"git commit *": "deny" for bash'),
        ("opencode", OPENCODE_USER, bash("deny"), '"*": "deny" for bash'),
        ("opencode", ".opencode/opencode.jsonc", '{"permission": "deny"} //', '"*": "deny" for *'),
    ],
)
def test_a_rule_on_every_commit_is_named_with_its_file(denial, host, path, content, rule):
    assert denial(host, {path: content}) == f"the rule {rule} in {path}"


@pytest.mark.parametrize(
    ("host", "written"),
    [
        ("codex", {CODEX: prefix_rule(["git", "commit", "--amend"])}),
        ("codex", {CODEX: prefix_rule(["git", "push"]) + prefix_rule(["git"], "prompt")}),
        ("codex", {CODEX: "prefix_rule(\0", f"{CODEX}.old": prefix_rule(["git"])}),
        ("gemini", {GEMINI: policy('commandPrefix = ["git com", "git commit -m"]')}),
        ("gemini", {GEMINI: policy(GIT) + policy(COMMIT, "allow", 200)}),
        ("gemini", {GEMINI: policy(GIT), GEMINI_ADMIN: policy(GIT, "ask_user", 1)}),
        ("gemini", {GEMINI: policy(f'{GIT}\nmodes = ["plan"]')}),
        ("gemini", {GEMINI: policy('commandRegex = "git ("'), GEMINI_ADMIN: "[[rule"}),
        ("gemini", {GEMINI: f'[[rule]]\n{GIT}\ndecision = "deny"\npriority = 1'}),
        ("gemini", {".gemini/policies/git.toml": policy(GIT)}),
        ("gemini", {".gemini/settings.json": {"tools": {"exclude": ["run_shell_command(git)"]}}}),
        ("qwen", {QWEN: deny("Bash(git commit --amend *)")}),
        ("qwen", {QWEN: deny("Bash(git com)"), f"~/{QWEN}": "{"}),
        ("qwen", {QWEN: deny("Read")}),
        ("opencode", {OPENCODE: bash({"git commit": "deny", "git commit *-n*": "deny"})}),
        ("opencode", {OPENCODE: bash({"git *": "deny", "*": "ask"})}),
        ("opencode", {OPENCODE_USER: bash({"git *": "deny"}), OPENCODE: bash({"git c*": "ask"})}),
        ("opencode", {OPENCODE_USER: bash("deny"), OPENCODE: bash({"ls *": "allow"})}),
        ("opencode", {OPENCODE: {"permission": {"edit": "deny"}}, OPENCODE_USER: "{"}),
        ("copilot", {".claude/settings.json": deny("Bash(git commit:*)")}),
        ("pi", {}),
    ],
)
def test_a_rule_that_lets_some_commit_through_is_no_denial(denial, host, written):
    assert denial(host, written) == ""


def listed(*rules):
    keys = ("action", "resource", "effect")
    return {"permissions": [dict(zip(keys, rule, strict=True)) for rule in rules]}


@pytest.mark.parametrize(
    ("user", "project", "on_1", "on_2"),
    [
        ({}, bash({"git commit *": "deny"}), True, True),
        ({}, listed(("shell", "git *", "deny")), False, True),
        ({}, listed(("edit", "*", "deny"), ("shell", "git push *", "deny")), False, False),
        (bash("deny"), listed(("*", "*", "allow")), True, False),
        (bash("deny"), bash({"ls *": "allow"}), False, True),
        (bash({"*": "ask", "git *": "deny"}), bash({"*": "allow"}), True, False),
    ],
)
def test_each_version_of_opencode_ranks_its_own_way(denial, monkeypatch, user, project, on_1, on_2):
    written = {OPENCODE_USER: user, OPENCODE: project}
    assert bool(denial("opencode", written)) == on_1
    monkeypatch.setenv("MEMORY_HARNESS_OPENCODE", "2.2.5")
    assert bool(denial("opencode", written)) == on_2


def test_opencode_keeps_a_pattern_where_it_was_first_set(denial, monkeypatch):
    written = {OPENCODE_USER: bash({"*": "ask", "git *": "deny"}), OPENCODE: bash({"*": "allow"})}
    assert denial("opencode", written).endswith(OPENCODE_USER)
    monkeypatch.setenv("OPENCODE_PERMISSION", '{"bash": "allow"}')
    assert denial("opencode", written) == ""


@pytest.mark.parametrize(
    ("host", "flag", "rule", "denies"),
    [
        ("qwen", "--exclude-tools", "Bash(git commit *)", True),
        ("qwen", "--allowed-tools", "Bash(git commit *)", False),
        ("copilot", "--deny-tool", "shell", True),
        ("copilot", "--deny-tool", "shell(git commit)", True),
        ("copilot", "--deny-tool", "shell(git commit:*)", True),
        ("copilot", "--deny-tool", "shell(git:*)", True),
        ("copilot", "--deny-tool", "shell(git)", False),
        ("copilot", "--deny-tool", "shell(git commit *)", False),
    ],
)
def test_the_command_line_can_deny(denial, host, flag, rule, denies):
    with process_with(flag, f"write,{rule}") as pid:
        said = denial(host, {}, pid)
    assert said == (f"the rule {rule} on the command line" if denies else "")


def test_the_command_line_chooses_the_files(denial):
    written = {GEMINI: policy(GIT, priority=999), "ci.toml": policy(COMMIT)}
    with process_with("--policy", "ci.toml") as pid:
        assert denial("gemini", written, pid).endswith(" in ci.toml")
    with process_with("exec", "--ignore-rules") as pid:
        assert denial("codex", {CODEX: prefix_rule(["git"])}, pid) == ""
