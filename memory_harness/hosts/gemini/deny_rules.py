"""The rule, if any, by which Gemini CLI refuses every `git commit`, as 0.72.0 ranks them."""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Iterator
from typing import Any, NamedTuple

from memory_harness.errors import Fault
from memory_harness.hosts import commit_rules, common, flags
from memory_harness.system import files, platform
from memory_harness.text.fastjson import count, table, tables, text

SYSTEM_FOLDERS = ("/etc/gemini-cli", "/Library/Application Support/GeminiCli")
_SHELL = "run_shell_command"
# A policy's own priority, up to 999, is added to its tier.
_USER_TIER = 4_000
_ADMIN_TIER = 5_000
_EXCLUDED_TOOL = _USER_TIER + 400
# With one of these, a rule applies only in some modes or for some callers.
_CONDITIONS = ("modes", "subagent", "mcpName", "toolAnnotations")


class _Rule(NamedTuple):
    rank: int
    fields: dict[str, Any]
    name: str
    path: str


def _one_or_more(value: object) -> list[str]:
    return [value] if isinstance(value, str) else common.strings(value)


def _matches(fields: dict[str, Any], command: str) -> bool:
    if "interactive" in fields or any(fields.get(key) for key in _CONDITIONS):
        return False
    if {_SHELL, "*"}.isdisjoint(_one_or_more(fields.get("toolName"))):
        return False
    if prefixes := _one_or_more(fields.get("commandPrefix")):
        return any(f"{command} ".startswith(f"{prefix} ") for prefix in prefixes)
    try:
        if pattern := text(fields.get("commandRegex")):
            return bool(re.match(pattern, command))
        arguments = f'{{\0"command":"{command}"\0}}'
        return bool(re.search(text(fields.get("argsPattern")), arguments))
    except (re.error, OverflowError, RecursionError):
        return False


def _policies(places: list[str], tier: int) -> Iterator[_Rule]:
    """Each place is a file or a folder of them."""
    for place in places:
        paths = commit_rules.files_in(place, ".toml") if os.path.isdir(place) else [place]
        for path in paths:
            try:
                policy = tomllib.loads((files.read(path) or b"").decode())
            except (OSError, Fault, ValueError, RecursionError):
                continue
            for fields in tables(policy.get("rule")):
                keys = ("commandPrefix", "commandRegex", "argsPattern", "toolName")
                name = next((f"{key} = {fields[key]!r}" for key in keys if key in fields), "")
                if name and "priority" in fields:
                    yield _Rule(tier + count(fields["priority"]), fields, name, path)


def _exclusions(root: str, user_folder: str) -> Iterator[_Rule]:
    """An entry of `tools.exclude` that names a command, in parentheses, has no effect."""
    for folder in (f"{root}/.gemini", user_folder, *SYSTEM_FOLDERS):
        path = f"{folder}/settings.json"
        tools = table(common.read_settings(path, comments=True).get("tools"))
        if _SHELL in common.strings(tools.get("exclude")):
            fields = {"toolName": _SHELL, "decision": "deny"}
            yield _Rule(_EXCLUDED_TOOL, fields, f"that excludes {_SHELL}", path)


def _rules(root: str, arguments: list[str], user_folder: str) -> list[_Rule]:
    def given(flag: str) -> list[str]:
        listed = (path for value in flags.values(arguments, flag) for path in value.split(","))
        return [os.path.join(root, platform.expand(path)) for path in listed]

    admins = [f"{folder}/policies" for folder in SYSTEM_FOLDERS] + given("--admin-policy")
    users = given("--policy") or [f"{user_folder}/policies"]
    policies = [*_policies(admins, _ADMIN_TIER), *_policies(users, _USER_TIER)]
    return [*policies, *_exclusions(root, user_folder)]


def _denial_of(command: str, strongest_first: list[_Rule], root: str) -> str:
    deciding = next((rule for rule in strongest_first if _matches(rule.fields, command)), None)
    if deciding is None or deciding.fields.get("decision") != "deny":
        return ""
    return commit_rules.describe(deciding.name, deciding.path, root)


def commit_denial(root: str, pid: int, user_folder: str) -> str:
    rules = _rules(root, flags.arguments_of(pid), user_folder)
    rules.sort(key=lambda rule: rule.rank, reverse=True)
    return commit_rules.denial_of_all(lambda commit: _denial_of(commit, rules, root))
