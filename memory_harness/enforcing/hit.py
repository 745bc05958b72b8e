"""A rule that a call has met. The check before a call loads this module."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memory_harness.calls.shell import Command
    from memory_harness.rules.rule import Rule


class Hit:
    def __init__(
        self, rule: Rule, option: str, what: Sequence[str] = (), at: Command | None = None
    ) -> None:
        self.rule = rule
        self.option = option  # The kind of trigger that was met, or "push" to a branch.
        self.what = list(what)  # The paths or the branch.
        self.at = at  # The command of the line that met it.
        self.is_of_handoff = False  # The command will apply the rule itself.
        self.unmet: list[str] = []  # What the rule requires, and has not passed.

    @property
    def asks_for_a_branch(self) -> bool:
        """Whether committing on a new branch is the way to keep the rule."""
        return self.option == "branch" and not self.rule.requires
