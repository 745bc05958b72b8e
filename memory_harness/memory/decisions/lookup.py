"""Finding decisions among all of a project's files, for commands."""

from __future__ import annotations

from memory_harness.errors import Fault
from memory_harness.memory.decisions import cache as decided
from memory_harness.memory.decisions import read as decisions
from memory_harness.memory.decisions.facts import id_key
from memory_harness.memory.decisions.read import Decision
from memory_harness.project import inventory
from memory_harness.project.project import Project


def all_decisions(project: Project) -> list[Decision]:
    """Each is listed once, though a merge can bring back what the other branch archived."""
    replaced = decided.replaced(project)
    by_identity = {}
    for file in inventory.decision_files(project.locations):
        for decision in decisions.parse(file.read(), file.name, replaced, file.record):
            by_identity[decision.identity] = decision
    return list(by_identity.values())


def find(project: Project, wanted: str) -> Decision:
    """`wanted` is an id, a record's number, or else a title."""
    known = all_decisions(project)
    name = wanted.strip("[] ").lower()
    keys = (id_key(name), id_key(f"adr{name}"))
    matches = [decision for decision in known if id_key(decision.id) in keys]
    if not matches:
        matches = [decision for decision in known if decision.title.lower() == name]
    if not matches:
        raise Fault(f"No decision has the id {wanted}. `memory-harness decisions` lists them.")
    if len(matches) > 1:
        places = ", ".join(f"{decision.path}:{decision.start + 1}" for decision in matches)
        raise Fault(
            f"{wanted} names {len(matches)} decisions ({places}). Give one of them another id."
        )
    return matches[0]
