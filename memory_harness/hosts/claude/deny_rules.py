"""The rule, if any, by which Claude Code refuses every `git commit`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

from memory_harness.hosts import commit_rules, common, flags
from memory_harness.hosts.claude.window import managed_files, settings_paths
from memory_harness.text.fastjson import load_object, table


def _covers_commits(rule: str) -> bool:
    """In 2.1.358, a rule with no wildcard, as `Bash(git commit)`, is that exact line only."""
    tool, opened, rest = rule.strip().partition("(")
    if not opened:
        return commit_rules.matches(tool, "Bash")
    if tool != "Bash" or not rest.endswith(")"):
        return False
    pattern = " ".join(rest.removesuffix(")").split())
    if pattern.endswith(":*"):
        return commit_rules.leads_commits(pattern.removesuffix(":*"))
    return commit_rules.covers_commits(pattern)


def _settings(root: str, arguments: list[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    paths = settings_paths(root)
    if flags.is_given(arguments, "--setting-sources"):
        chosen = commit_rules.split(flags.value(arguments, "--setting-sources"))
        paths = {scope: path for scope, path in paths.items() if scope in chosen}
    for path in (*managed_files(), *paths.values()):
        yield path, common.read_settings(path)
    given = flags.value(arguments, "--settings")
    if given.lstrip().startswith("{"):
        yield commit_rules.COMMAND_LINE, load_object(os.fsencode(given)) or {}
    elif given:
        path = os.path.join(os.environ.get("CLAUDE_PROJECT_DIR") or root, given)
        yield path, common.read_settings(path)


def commit_denial(root: str, pid: int) -> str:
    arguments = flags.arguments_of(pid)
    rules = [
        (rule, place)
        for place, settings in _settings(root, arguments)
        for rule in common.strings(table(settings.get("permissions")).get("deny"))
    ]
    rules += commit_rules.on_command_line(arguments, "--disallowedTools", "--disallowed-tools")
    return commit_rules.first_denial(rules, _covers_commits, root)
