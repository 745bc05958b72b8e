"""The rules by which Copilot CLI refuses calls."""

from __future__ import annotations

from memory_harness.events import Event
from memory_harness.hosts import commit_rules, common, flags

# 1.0.102 knows a git command by its first two words. It has no setting for these, only the flag.
_ON_COMMITS = ("shell", "shell(git commit)", "shell(git commit:*)", "shell(git:*)")


def commit_denial(root: str, pid: int) -> str:
    rules = list(commit_rules.on_command_line(flags.arguments_of(pid), "--deny-tool"))
    return commit_rules.first_denial(rules, lambda rule: rule in _ON_COMMITS, root)


def may_cover(event: Event, user_folder: str) -> bool:
    """Whether any rule is for this kind of call. A command can write a file or fetch a URL too."""
    arguments = flags.arguments_of(event.pid)
    rules = [rule for rule, _ in commit_rules.on_command_line(arguments, "--deny-tool")]
    if event.to_write:
        return any(rule.startswith("write") for rule in rules)
    settings = common.read_settings(f"{user_folder}/settings.json", comments=True)
    return bool(rules or flags.is_given(arguments, "--deny-url") or settings.get("deniedUrls"))
