"""What the version of a host's client on PATH means for the hooks."""

from __future__ import annotations

from dataclasses import dataclass

from memory_harness.errors import Fault
from memory_harness.hosts.installer import Condition, Level
from memory_harness.system import programs, versions
from memory_harness.system.versions import Version


@dataclass(frozen=True)
class Shortfall:
    """What clients older than a version do wrong."""

    before: Version
    effect: str
    level: Level = "fault"
    discards_settings: bool = False


@dataclass(frozen=True)
class Client:
    program: str
    title: str
    shortfalls: tuple[Shortfall, ...]  # Oldest first. The last one ends at the minimum version.

    def examine(self) -> tuple[Condition | None, bool]:
        """How it stands, if it is on PATH, and whether it would discard settings with our hooks."""
        path = programs.find_program(self.program)
        if path is None:
            return None, False
        minimum = versions.shown(self.shortfalls[-1].before)
        try:
            version = versions.version_of(path)
        except Fault as fault:
            fix = f"Make sure that {self.title} is {minimum} or newer."
            return Condition("warning", str(fault), fix), False
        name = f"{self.title} {versions.shown(version)} ({path})"
        worst = next((s for s in self.shortfalls if version < s.before), None)
        if worst is None:
            return Condition("ok", name), False
        fix = f"Update it to {minimum} or newer, or put the one that you use first on PATH."
        return Condition(worst.level, f"{name} {worst.effect}", fix), worst.discards_settings


def untested_before(version: Version) -> tuple[Shortfall]:
    return (Shortfall(version, "is older than any tested, so hooks may not run", "warning"),)
