"""The rule, if any, by which Codex refuses every `git commit`."""

from __future__ import annotations

import ast
import os
from collections.abc import Iterator
from typing import Any

from memory_harness.errors import Fault
from memory_harness.hosts import commit_rules, flags
from memory_harness.system import files

SYSTEM_FOLDER = "/etc/codex"


def _prefix_rules(path: str) -> Iterator[dict[str | None, Any]]:
    """The file is Starlark, whose syntax is Python's. It is not run, so only literals are seen."""
    try:
        tree = ast.parse(files.read(path) or b"")
    except (OSError, Fault, SyntaxError, ValueError, RecursionError, MemoryError):
        return
    for statement in tree.body:
        match statement:
            case ast.Expr(ast.Call(ast.Name("prefix_rule"), keywords=keywords)):
                try:
                    yield {keyword.arg: ast.literal_eval(keyword.value) for keyword in keywords}
                except (ValueError, TypeError):
                    continue


def _covers_commits(pattern: object) -> bool:
    """Each place in a pattern has a word, or a list of words to choose from."""
    if not isinstance(pattern, list) or len(pattern) not in (1, 2):
        return False
    choices = [place if isinstance(place, list) else [place] for place in pattern]
    return all(word in place for word, place in zip(("git", "commit"), choices, strict=False))


def commit_denial(root: str, pid: int, user_folder: str) -> str:
    """The strictest rule that matches decides, so no other can lift a denial."""
    if "--ignore-rules" in flags.arguments_of(pid):
        return ""
    for folder in (f"{root}/.codex", user_folder, SYSTEM_FOLDER):
        for path in commit_rules.files_in(os.path.join(folder, "rules"), ".rules"):
            for rule in _prefix_rules(path):
                if rule.get("decision") == "forbidden" and _covers_commits(rule.get("pattern")):
                    return commit_rules.describe(f"that forbids {rule['pattern']}", path, root)
    return ""
