"""The rule, if any, by which OpenCode refuses every `git commit`, as 1.19.5 and 2.2.5 find it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from memory_harness.hosts import commit_rules, common
from memory_harness.system import platform
from memory_harness.text.fastjson import load_object, table, tables, text

SYSTEM_FOLDERS = ("/etc/opencode", "/Library/Application Support/opencode")
_NAMES = ("opencode.json", "opencode.jsonc")

_Settings = Iterator[tuple[str, dict[str, Any]]]  # Each with the place that it comes from.


class _Rule(NamedTuple):
    tool: str
    pattern: str
    action: str
    place: str


def _in_files(*paths: str) -> _Settings:
    for path in paths:
        yield path, common.read_settings(path, comments=True)


def _in_folders(*folders: str) -> _Settings:
    return _in_files(*(f"{folder}/{name}" for folder in folders for name in _NAMES))


def _variable(name: str) -> dict[str, Any]:
    return load_object(os.fsencode(os.environ.get(name, ""))) or {}


def _user_folder() -> str:
    config = os.environ.get("XDG_CONFIG_HOME") or platform.expand("~/.config")
    return f"{config}/opencode"


def _read_by_both(root: str) -> _Settings:
    """Weakest first."""
    yield from _in_folders(_user_folder())
    if chosen := os.environ.get("OPENCODE_CONFIG"):
        yield from _in_files(os.path.join(root, chosen))
    yield from _in_folders(root, f"{root}/.opencode")
    yield "OPENCODE_CONFIG_CONTENT", _variable("OPENCODE_CONFIG_CONTENT")
    yield from _in_folders(*SYSTEM_FOLDERS)


def _read_by_1(root: str) -> _Settings:
    yield from _in_files(f"{_user_folder()}/config.json")
    yield from _read_by_both(root)
    yield "OPENCODE_PERMISSION", {"permission": _variable("OPENCODE_PERMISSION")}


def _by_tool(settings: dict[str, Any]) -> dict[str, Any]:
    permission = settings.get("permission")
    return {"*": permission} if isinstance(permission, str) else table(permission)


def _rules_for(tool: str, given: object, place: str) -> dict[str, _Rule]:
    patterns = {"*": given} if isinstance(given, str) else table(given)
    return {key: _Rule(tool, key, text(action), place) for key, action in patterns.items()}


def _rules_of_1(root: str) -> Iterator[_Rule]:
    """Tables are merged key by key. A bare action replaces a table, and a table replaces it."""
    merged: dict[str, dict[str, _Rule]] = {}
    bare = set()
    for place, settings in _read_by_1(root):
        for tool, given in _by_tool(settings).items():
            is_bare = isinstance(given, str)
            kept = {} if is_bare or tool in bare else merged.get(tool, {})
            merged[tool] = kept | _rules_for(tool, given, place)
            if is_bare:
                bare.add(tool)
            else:
                bare.discard(tool)
    for tool, rules in merged.items():
        if commit_rules.matches(tool, "bash"):
            yield from rules.values()


def _rules_of_2(root: str) -> Iterator[_Rule]:
    """Nothing is merged. In each file, version 1's table comes before the list of version 2."""
    for place, settings in _read_by_both(root):
        for tool, given in _by_tool(settings).items():
            if tool == "bash" or commit_rules.matches(tool, "shell"):
                yield from _rules_for(tool, given, place).values()
        for rule in tables(settings.get("permissions")):
            tool = text(rule.get("action"))
            if commit_rules.matches(tool, "shell"):
                yield _Rule(tool, text(rule.get("resource")), text(rule.get("effect")), place)


def _denial_of(command: str, rules: list[_Rule], root: str) -> str:
    """The last rule that matches decides."""
    for tool, pattern, action, place in reversed(rules):
        if commit_rules.matches(pattern, command):
            rule = commit_rules.describe(f'"{pattern}": "deny" for {tool}', place, root)
            return rule if action == "deny" else ""
    return ""


def commit_denial(root: str) -> str:
    is_version_2 = "MEMORY_HARNESS_OPENCODE" in os.environ  # version2.js sets it.
    rules = list(_rules_of_2(root) if is_version_2 else _rules_of_1(root))
    return commit_rules.denial_of_all(lambda commit: _denial_of(commit, rules, root))
