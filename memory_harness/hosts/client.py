"""What the version of a host's client on PATH means for the hooks."""

from __future__ import annotations

from typing import NamedTuple

from memory_harness.errors import Fault
from memory_harness.hosts.condition import Condition, Level
from memory_harness.system import programs, versions
from memory_harness.system.versions import Version


class Shortfall(NamedTuple):
    """What clients older than a version do wrong."""

    before: Version
    effect: str
    level: Level = "fault"
    discards_settings: bool = False


class Standing(NamedTuple):
    """How the client on PATH would get on with the hooks."""

    condition: Condition
    discards_settings: bool = False  # It would ignore a whole settings file that has them.


class Client(NamedTuple):
    program: str
    title: str
    shortfalls: tuple[Shortfall, ...]  # Oldest first. The last one ends at the minimum version.

    def examine(self) -> Standing | None:
        """None if the client is not on PATH."""
        path = programs.find_program(self.program)
        if path is None:
            return None
        minimum = versions.shown(self.shortfalls[-1].before)
        try:
            version = versions.version_of(path)
        except Fault as fault:
            fix = f"Make sure that {self.title} is {minimum} or newer."
            return Standing(Condition("warning", str(fault), fix))
        name = f"{self.title} {versions.shown(version)} ({path})"
        for shortfall in self.shortfalls:
            if version < shortfall.before:
                fix = f"Update it to {minimum} or newer, or put the one that you use first on PATH."
                condition = Condition(shortfall.level, f"{name} {shortfall.effect}", fix)
                return Standing(condition, shortfall.discards_settings)
        return Standing(Condition("ok", name))


def untested_before(version: Version) -> tuple[Shortfall]:
    return (Shortfall(version, "is older than any tested, so hooks may not run", "warning"),)
