"""The rule, if any, by which Copilot CLI refuses every `git commit`."""

from __future__ import annotations

from memory_harness.hosts import commit_rules, flags

# 1.0.102 knows a git command by its first two words. It has no setting for these, only the flag.
_ON_COMMITS = ("shell", "shell(git commit)", "shell(git commit:*)", "shell(git:*)")


def commit_denial(root: str, pid: int) -> str:
    rules = list(commit_rules.on_command_line(flags.arguments_of(pid), "--deny-tool"))
    return commit_rules.first_denial(rules, lambda rule: rule in _ON_COMMITS, root)
