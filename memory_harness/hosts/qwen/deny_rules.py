"""The rule, if any, by which Qwen Code refuses every `git commit`."""

from __future__ import annotations

import os
from collections.abc import Iterator

from memory_harness.hosts import commit_rules, common, flags
from memory_harness.text.fastjson import table

SYSTEM_FOLDERS = ("/etc/qwen-code", "/Library/Application Support/QwenCode")
_SHELL_NAMES = ("run_shell_command", "Bash", "Shell", "ShellTool")


def _covers_commits(rule: str) -> bool:
    """In 0.24.4, a pattern with no wildcard is the first words of a command."""
    tool, opened, rest = rule.strip().partition("(")
    if tool.strip() not in _SHELL_NAMES or (opened and not rest.endswith(")")):
        return False
    pattern = rest.removesuffix(")").replace(":*", " *")
    if not pattern:
        return True
    return commit_rules.leads_commits(pattern) or commit_rules.covers_commits(pattern)


def _in_settings(root: str, user_folder: str) -> Iterator[commit_rules.PlacedRule]:
    paths = [f"{folder}/settings.json" for folder in (f"{root}/.qwen", user_folder)]
    if system := os.environ.get("QWEN_CODE_SYSTEM_SETTINGS_PATH"):
        paths.append(system)
    else:
        paths += [f"{folder}/settings.json" for folder in SYSTEM_FOLDERS]
    for path in paths:
        settings = common.read_settings(path, comments=True)
        for section, key in (("permissions", "deny"), ("tools", "exclude")):
            for rule in common.strings(table(settings.get(section)).get(key)):
                yield rule, path


def commit_denial(root: str, pid: int, user_folder: str) -> str:
    rules = list(_in_settings(root, user_folder))
    rules += commit_rules.on_command_line(flags.arguments_of(pid), "--exclude-tools")
    return commit_rules.first_denial(rules, _covers_commits, root)
