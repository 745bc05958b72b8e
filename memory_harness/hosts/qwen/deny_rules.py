"""The rule, if any, by which Qwen Code refuses every `git commit`."""

from __future__ import annotations

import os
from collections.abc import Iterator

from memory_harness.hosts import commit_rules, common, flags
from memory_harness.hosts.qwen.adapter import user_folder
from memory_harness.system import platform
from memory_harness.text.fastjson import table

SYSTEM_FOLDERS = ("/etc/qwen-code", "/Library/Application Support/QwenCode")
_SHELL_NAMES = ("run_shell_command", "Bash", "Shell", "ShellTool")


def _covers_commits(rule: str) -> bool:
    """As 0.24.4 reads one. With no wildcard, a pattern is the first words of a command."""
    tool, opened, rest = rule.strip().partition("(")
    if tool.strip() not in _SHELL_NAMES or (opened and not rest.endswith(")")):
        return False
    pattern = rest.removesuffix(")").replace(":*", " *")
    if not pattern:
        return True
    return commit_rules.leads_commits(pattern) or commit_rules.covers_commits(pattern)


def _rules(root: str, arguments: list[str]) -> Iterator[tuple[str, str]]:
    paths = [f"{folder}/settings.json" for folder in (f"{root}/.qwen", user_folder())]
    if system := os.environ.get("QWEN_CODE_SYSTEM_SETTINGS_PATH"):
        paths.append(system)
    else:
        paths += [f"{folder}/settings.json" for folder in SYSTEM_FOLDERS]
    for path in paths:
        settings = common.read_settings(path, comments=True)
        for section, key in (("permissions", "deny"), ("tools", "exclude")):
            for rule in common.strings(table(settings.get(section)).get(key)):
                yield rule, path
    for listed in flags.values(arguments, "--exclude-tools"):
        for rule in commit_rules.split(listed):
            yield rule, commit_rules.COMMAND_LINE


def commit_denial(root: str, pid: int) -> str:
    for rule, place in _rules(root, platform.arguments_of(pid) if pid else []):
        if _covers_commits(rule):
            return commit_rules.named(rule, place, root)
    return ""
