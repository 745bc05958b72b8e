"""The rule, if any, by which OpenCode refuses every `git commit`, as 1.19.5 merges them."""

from __future__ import annotations

import os
from collections.abc import Iterator

from memory_harness.hosts import commit_rules, common
from memory_harness.system import platform
from memory_harness.text.fastjson import load_object, table, text

SYSTEM_FOLDERS = ("/etc/opencode", "/Library/Application Support/opencode")
_NAMES = ("opencode.json", "opencode.jsonc")

# By tool and then by pattern, in the order in which they apply: the action, and where it is set.
_Rules = dict[str, dict[str, tuple[str, str]]]


def _in_files(*paths: str) -> Iterator[tuple[str, object]]:
    for path in paths:
        yield path, common.read_settings(path, comments=True).get("permission")


def _in_folders(*folders: str) -> Iterator[tuple[str, object]]:
    return _in_files(*(f"{folder}/{name}" for folder in folders for name in _NAMES))


def _variable(name: str) -> dict[str, object]:
    return load_object(os.fsencode(os.environ.get(name, ""))) or {}


def _permissions(root: str) -> Iterator[tuple[str, object]]:
    """Weakest first."""
    config = os.environ.get("XDG_CONFIG_HOME") or platform.expand("~/.config")
    user = f"{config}/opencode"
    yield from _in_files(f"{user}/config.json")
    yield from _in_folders(user)
    if chosen := os.environ.get("OPENCODE_CONFIG"):
        yield from _in_files(os.path.join(root, chosen))
    yield from _in_folders(root, f"{root}/.opencode")
    yield "OPENCODE_CONFIG_CONTENT", _variable("OPENCODE_CONFIG_CONTENT").get("permission")
    yield from _in_folders(*SYSTEM_FOLDERS)
    yield "OPENCODE_PERMISSION", _variable("OPENCODE_PERMISSION")


def _merged(root: str) -> _Rules:
    """Tables are merged key by key. A bare action replaces a table, and a table replaces it."""
    rules: _Rules = {}
    bare = set()
    for place, permission in _permissions(root):
        by_tool = {"*": permission} if isinstance(permission, str) else table(permission)
        for tool, given in by_tool.items():
            if isinstance(given, str):
                rules[tool] = {"*": (given, place)}
                bare.add(tool)
                continue
            kept = {} if tool in bare else rules.get(tool, {})
            rules[tool] = kept | {key: (text(act), place) for key, act in table(given).items()}
            bare.discard(tool)
    return rules


def _denial_of(command: str, rules: _Rules, root: str) -> str:
    """The last rule that matches decides."""
    denial = ""
    for tool, patterns in rules.items():
        for pattern, (action, place) in patterns.items():
            if commit_rules.matches(tool, "bash") and commit_rules.matches(pattern, command):
                rule = commit_rules.describe(f'"{pattern}": "deny" for {tool}', place, root)
                denial = rule if action == "deny" else ""
    return denial


def commit_denial(root: str) -> str:
    rules = _merged(root)
    return commit_rules.denial_of_all(lambda commit: _denial_of(commit, rules, root))
