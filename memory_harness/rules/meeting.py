"""Which rules a command, a tool, a path or a branch meets. The check before a call loads this."""

from __future__ import annotations

from memory_harness.rules.rule import DENY
from memory_harness.text import globs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.calls.shell import Command
    from memory_harness.rules.rule import Rule

COMMIT = "git commit -m MESSAGE; memory-harness handoff"  # A handoff counts as both of these.
SHELL = "Bash"  # Every host's shell tool answers to this name too.
NEW_BRANCH = "git switch -c NAME; git checkout -b NAME"
COMMIT_ON_NEW_BRANCH = f"{COMMIT}; {NEW_BRANCH}"


def is_handoff(words: list[str]) -> bool:
    return len(words) > 1 and words[0].endswith("memory-harness") and words[1] == "handoff"


def by_commands(rules: list[Rule], commands: list[Command]) -> list[tuple[Rule, Command]]:
    """Each rule that the commands meet, with the first of them that does."""
    rules = [rule for rule in rules if rule.commands]
    if not (rules and commands):
        return []
    from memory_harness.calls import matching

    line = matching.Line(commands)
    met = []
    for rule in rules:
        found = [command for trigger in rule.commands for command in line.matching(trigger)]
        if found:
            met.append((rule, min(found, key=commands.index)))
    return met


def by_line(rules: list[Rule], line: str) -> list[Rule]:
    if not any(rule.commands for rule in rules):
        return []
    from memory_harness.calls import shell

    return [rule for rule, _ in by_commands(rules, shell.commands(line))]


def by_tool(rules: list[Rule], spellings: list[str]) -> list[Rule]:
    names = [_plain(name) for name in spellings]
    return [rule for rule in rules if any(_is_tool(_plain(tool), names) for tool in rule.tools)]


def _plain(name: str) -> str:
    """One host writes a hyphen in a server's or a tool's name as an underscore."""
    return name.lower().replace("-", "_")


def _is_tool(trigger: str, names: list[str]) -> bool:
    """As in a host's permissions, `mcp__tracker` stands for all the tools of that server."""
    patterns = (trigger, f"{trigger}__*") if trigger.startswith("mcp__") else (trigger,)
    return any(globs.matches(pattern, name) for pattern in patterns for name in names)


def by_branch(rules: list[Rule], branch: str) -> list[Rule]:
    if not branch:
        return []
    return [rule for rule in rules if any(globs.matches(name, branch) for name in rule.branches)]


def covered(patterns: list[str], paths: list[str]) -> list[str]:
    """As in .gitignore, a pattern without a slash inside it holds at any depth."""
    anchored = [
        pattern.strip("/") if "/" in pattern.rstrip("/") else f"**/{pattern.rstrip('/')}"
        for pattern in patterns
    ]
    return [path for path in paths if any(globs.covers(one, path, True) for one in anchored)]


def forbids(rule: Rule) -> bool:
    """Whether nothing that the agent does can get a call past it."""
    return rule.action == DENY and not rule.requires
