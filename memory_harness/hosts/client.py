"""What the version of a host's client means for the hooks."""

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

    path: str
    version: Version | None
    condition: Condition
    discards_settings: bool = False  # It would ignore a whole settings file that has them.


class Client(NamedTuple):
    program: str
    title: str
    shortfalls: tuple[Shortfall, ...]  # Oldest first. The last one ends at the minimum version.
    newest_tested: Version

    def examine(self) -> Standing | None:
        """None if the client is not on PATH."""
        path = programs.find_program(self.program)
        if path is None:
            return None
        try:
            version = versions.version_of(path)
        except Fault as fault:
            fix = f"Make sure that {self.title} is {self._minimum} or newer."
            return Standing(path, None, Condition("warning", str(fault), fix))
        condition = self.judge(version, f"{self.title} {versions.shown(version)} ({path})")
        shortfall = self._shortfall_of(version)
        return Standing(path, version, condition, bool(shortfall and shortfall.discards_settings))

    def judge(self, version: Version, name: str) -> Condition:
        """What the version means for the hooks. The detail begins with `name`."""
        if shortfall := self._shortfall_of(version):
            fix = (
                f"Update it to {self._minimum} or newer, or put the one that you use first on PATH."
            )
            return Condition(shortfall.level, f"{name} {shortfall.effect}", fix)
        if version[0] > self.newest_tested[0]:
            detail = f"{name} is untested: it is a new major version, so hooks may not run"
            tested = versions.shown(self.newest_tested)
            fix = f"Update Memory Harness, or use {self.title} {tested}, the newest tested."
            return Condition("warning", detail, fix)
        return Condition("ok", name)

    @property
    def oldest_supported(self) -> Version:
        return self.shortfalls[-1].before

    @property
    def _minimum(self) -> str:
        return versions.shown(self.oldest_supported)

    def _shortfall_of(self, version: Version) -> Shortfall | None:
        return next((each for each in self.shortfalls if version < each.before), None)


def untested_before(version: Version) -> tuple[Shortfall]:
    return (Shortfall(version, "is older than any tested, so hooks may not run", "warning"),)
