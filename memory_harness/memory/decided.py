"""What the decision files say. Each is parsed once, by the first hook to find it changed."""

from __future__ import annotations

from memory_harness.errors import Fault
from memory_harness.system import files
from memory_harness.text import display

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any, TypeVar

    from memory_harness.project.file import File
    from memory_harness.project.project import Project

    E = TypeVar("E", bound="Entry")


class Entry:
    def __init__(self, path: str, stored: dict[str, Any]) -> None:
        self.path = path
        self.id = self.title = self.date = self.text = ""
        self.start = self.end = 0
        self.pinned = self.superseded = False
        self.fields: dict[str, list[str]] = {}
        self.rejected: list[str] = []  # The names of what was turned down, without the reasons.
        vars(self).update(stored)

    def field(self, name: str) -> str:
        return "; ".join(value for value in self.fields.get(name, []) if value)

    def summary(self, scale: int = 1) -> str:
        """One line: what was chosen, and what was turned down."""
        chosen = self.field("decision") or self.field("prose")
        parts = [display.clip(self.title + (f": {chosen}" if chosen else ""), 260 * scale)]
        for name, length in (("why", 160), ("rejected", 260), ("constraints", 260)):
            if value := self.field(name):
                parts.append(f"{name.capitalize()}: {display.clip(value, length * scale)}")
        return f"[{self.id}] " + " | ".join(parts)


class Contents:
    def __init__(self, name: str, stored: dict[str, Any], replaced: Iterable[str]) -> None:
        self.entries = [Entry(name, entry) for entry in stored["entries"]]
        self.prose: str = stored["prose"]  # All else, line for line.
        self.problem: str = stored["problem"]
        retired = set(replaced)
        for entry in self.entries:
            entry.superseded = entry.superseded or entry.id.lower() in retired


def _parse(file: File) -> dict[str, Any]:
    from memory_harness.memory import decisions

    try:
        content, problem = file.read(), ""
    except Fault as fault:
        content, problem = "", str(fault)
    found = decisions.parse(content, file.name)
    names = vars(Entry("", {})).keys() - {"path"}
    return {
        "entries": [{name: vars(decision)[name] for name in names} for decision in found],
        "prose": decisions.prose_between(content, found),
        "replaced": sorted(decisions.replaced_in(content)),
        "problem": problem,
    }


def _stored(project: Project, file: File) -> dict[str, Any]:
    return project.store.cached(f"decided-{files.digest(file.name)}", [file], lambda: _parse(file))


def replaced(project: Project) -> list[str]:
    """The ids that a later decision replaces, which may stand in another file than it does."""
    sources = project.locations.decision_files()

    def collect() -> list[str]:
        return sorted({name for file in sources for name in _stored(project, file)["replaced"]})

    return project.store.cached("superseded", sources, collect) if sources[1:] else []


def contents(project: Project, file: File, replaced: Iterable[str]) -> Contents:
    return Contents(file.name, _stored(project, file), replaced)


def in_force(project: Project) -> list[Entry]:
    """Of every file that can be read; the bundle reports the others."""
    retired, sources = replaced(project), project.locations.decision_files()
    found = (entry for file in sources for entry in contents(project, file, retired).entries)
    return [entry for entry in found if not entry.superseded]


def by_date(lists: Iterable[list[E]]) -> list[E]:
    """Oldest first. An undated entry stays beside its neighbour."""
    order = {}
    for found in lists:
        latest = ""
        for decision in found:
            latest = order[decision] = decision.date or latest
    return sorted(order, key=order.__getitem__)
