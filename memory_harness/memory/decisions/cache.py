"""What the decision files say. Each is parsed once, by the first hook to find it changed."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from memory_harness.memory.blocks import Block
from memory_harness.memory.decisions.facts import DecisionFacts, id_key
from memory_harness.project import inventory
from memory_harness.project.file import File
from memory_harness.project.project import Project
from memory_harness.system import files


class Contents(NamedTuple):
    entries: list[DecisionFacts]
    prose: str  # All that is in no decision, line for line.
    prose_blocks: list[Block]
    more_prose: bool  # Whether some of the prose is in none of those blocks.
    problem: str


def _summarise(file: File) -> dict[str, Any]:
    from memory_harness.memory.decisions import summarising  # The parser, only on a cache miss.

    return summarising.summarise(file)


def _stored(project: Project, file: File) -> dict[str, Any]:
    name = f"decided-{files.digest(file.name)}"
    return project.store.cached(name, [file], lambda: _summarise(file))


def replaced(project: Project) -> list[str]:
    """The keys of all superseded ids. A decision's successor may stand in another file."""
    sources = inventory.decision_files(project.locations)
    if len(sources) < 2:
        return []

    def collect() -> list[str]:
        return sorted({key for file in sources for key in _stored(project, file)["replaced"]})

    return project.store.cached("superseded", sources, collect)


def contents(project: Project, file: File, replaced: Iterable[str]) -> Contents:
    stored = _stored(project, file)
    retired = set(replaced)
    entries = []
    for values in stored["entries"]:
        decision = DecisionFacts(file.name, **values)
        if id_key(decision.id) in retired:
            decision = decision._replace(status="superseded")
        entries.append(decision)
    return Contents(
        entries, stored["prose"], stored["prose_blocks"], stored["more_prose"], stored["problem"]
    )


def in_force(project: Project) -> list[DecisionFacts]:
    """Those of every file that can be read. The boot bundle reports the other files."""
    retired = replaced(project)
    decisions = []
    for file in inventory.decision_files(project.locations):
        decisions += contents(project, file, retired).entries
    return [decision for decision in decisions if not decision.status]
