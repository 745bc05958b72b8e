"""The rule, if any, by which Copilot CLI refuses every `git commit`."""

from __future__ import annotations

from memory_harness.hosts import commit_rules, flags
from memory_harness.system import platform

# 1.0.102 knows a git command by its first two words. It has no setting for these, only the flag.
_ON_COMMITS = ("shell", "shell(git commit)", "shell(git commit:*)", "shell(git:*)")


def commit_denial(root: str, pid: int) -> str:
    for listed in flags.values(platform.arguments_of(pid) if pid else [], "--deny-tool"):
        for rule in commit_rules.split(listed):
            if rule in _ON_COMMITS:
                return commit_rules.named(rule, commit_rules.COMMAND_LINE, root)
    return ""
