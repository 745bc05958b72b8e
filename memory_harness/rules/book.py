"""The rules in force, from a cache. The check before a call loads this module."""

from __future__ import annotations

from memory_harness.errors import Fault
from memory_harness.rules import places
from memory_harness.rules.rule import Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from memory_harness.project.project import Project


class Book:
    """All rules but those of the older places. `gathering.gather` makes what it is built from."""

    def __init__(self, stored: dict[str, Any], sources: list[str]) -> None:
        self._stored = stored
        self.sources = sources  # The paths whose change makes it out of date.
        self.digest: str = stored["digest"]
        self.cues: str = stored["cues"]
        self.problems: list[str] = stored["problems"]
        self.dropped_but_listed: list[str] = stored["dropped_but_listed"]
        self.with_triggers = [Rule().restore(rule) for rule in stored["with_triggers"]]

    @property
    def rules(self) -> list[Rule]:
        plain = [Rule().restore(rule) for rule in self._stored["plain"]]
        by_id = {rule.id: rule for rule in (*plain, *self.with_triggers)}
        return [by_id[rule_id] for rule_id in self._stored["order"]]


def load(
    project: Project, before_git: Callable[[], None] = lambda: None, *, git_since: float = 0.0
) -> Book:
    """`git_since`: from then on the agent has run git to discard changes. 0 if it has not."""
    store = project.store
    edited = places.in_worktrees(project)

    def follow() -> bool:
        from memory_harness.rules import following

        before_git()
        following.follow(project, git_since)
        return True

    try:
        store.cached("rules-followed", [*edited, *places.fetched(project)], follow)
    except (Fault, OSError):
        pass  # As in a sandbox that bars git's folder. The next hook does it instead.
    sources = [*edited, *places.outside_worktrees(project)]

    def gather() -> dict[str, Any]:
        from memory_harness.rules import cues, gathering

        before_git()
        stored = gathering.gather(project).stored()
        cues.write(project, stored["cues"], sources)
        return stored

    return Book(store.cached("rules-in-force", sources, gather), sources)
