"""One rule. The check before a call loads this module."""

from __future__ import annotations

from memory_harness.project.record import Record

REMIND = "remind"
ASK = "ask"
DENY = "deny"
ACTIONS = (REMIND, ASK, DENY)  # From the mildest to the strictest.
PROJECT = "project"
LOCAL = "local"
USER = "user"
# Each option's name on the command line and in a file, with the field that lists its values.
OPTIONS = {
    "command": "commands",
    "tool": "tools",
    "edit": "edits",
    "commit": "commits",
    "branch": "branches",
    "require": "requires",
}


class Rule(Record):
    def __init__(self) -> None:
        self.id = ""
        self.text = ""
        self.why = ""
        self.date = ""
        self.source = ""  # The name of its file, as that is shown.
        self.place = PROJECT
        self.is_elsewhere = False  # This checkout's files lack it, or have an older version.
        self.commands: list[str] = []
        self.tools: list[str] = []
        self.edits: list[str] = []
        self.commits: list[str] = []
        self.branches: list[str] = []
        self.requires: list[str] = []
        self.then = ""  # Empty for the default.

    def values(self, option: str) -> list[str]:
        listed: list[str] = getattr(self, OPTIONS[option])
        return listed

    @property
    def triggers(self) -> dict[str, list[str]]:
        """The values of each option that it has."""
        return {option: self.values(option) for option in OPTIONS if self.values(option)}

    @property
    def is_for_the_stop(self) -> bool:
        """With no other trigger, a requirement is checked at the end of a turn."""
        return list(self.triggers) == ["require"]

    @property
    def action(self) -> str:
        """A requirement that gave way at the second try would be none, so it denies by default."""
        if self.then:
            return self.then
        return DENY if self.requires and not self.is_for_the_stop else REMIND

    @property
    def substance(self) -> list[object]:
        """All that can differ between two versions of a rule."""
        return [self.text, self.why, self.triggers, self.action]

    def is_like(self, other: Rule | None) -> bool:
        return other is not None and other.substance == self.substance
