"""An edit or an install command that brings in an option which a decision rejected.

Only imports, dependency lists and install commands count. A rejected name anywhere else (a
comment, a variable, the docs) is far more often talk about it than use of it.
"""

from __future__ import annotations

from memory_harness.calls import dependencies
from memory_harness.errors import Fault
from memory_harness.events import Finding
from memory_harness.messages import guard_messages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.calls.reading import Reading
    from memory_harness.project.locations import Locations
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session


def after_step(project: Project, session: Session, readings: list[Reading]) -> list[Finding]:
    names = {name for reading in readings for name in _brought_in(project.locations, reading)}
    if not names:
        return []
    sources = project.locations.decision_files()
    rejected = project.store.cached("rejected", sources, lambda: _rejected(project))
    findings = []
    for name in sorted(names):
        if (at := rejected.find(f"\n{name}\t")) >= 0:
            owner = rejected[at : at + 200].split("\t")[1].partition("\n")[0]
            about = f"{name}, rejected by {owner}"
            if not session.guard_notes.has_said("reversal", about):
                words = "" if _already_used(project, name) else _recalled(project, name, owner)
                findings.append(Finding("reversal", about, words))
    return findings


def _brought_in(locations: Locations, reading: Reading) -> set[str]:
    call = reading.call
    names = dependencies.names_installed(reading.commands)
    written = locations.inside(call.paths) if call.added and not call.failed else []
    for path in locations.work_among(written):
        brought, had = (dependencies.names_brought(path, c) for c in (call.added, call.removed))
        names |= brought - had
    return names


def _recalled(project: Project, name: str, decision_id: str) -> str:
    from memory_harness.memory.decisions import cache as decided

    found = (d for d in reversed(decided.in_force(project)) if d.id == decision_id)
    return guard_messages.reversal(name, next(found).summary())


def _rejected(project: Project) -> str:
    """A line for each rejected name, with its decision. One string is far quicker to load."""
    from memory_harness.memory.decisions import cache as decided
    from memory_harness.memory.markdown import words

    owners: dict[str, str] = {}
    for decision in decided.in_force(project):
        for option in decision.rejected:
            parts = "".join(c if c.isascii() else " " for c in option).replace("`", " ").split()
            # Of a phrase, only what is written like a name, and is not also in what was chosen.
            if len(parts) > 1:
                chosen = dependencies.tokens(decision.title + " " + decision.field("decision"))
                named = [p for p in parts if not p.islower() or f"`{p}`" in option + "`"]
                parts = [p for p in named if p.lower() not in chosen] + ["-".join(parts)]
            for name in (part.lower().replace("_", "-").removesuffix(".js") for part in parts):
                if len(name) > 1 and name not in words.STOP_WORDS:
                    owners[name] = decision.id
    return "".join(f"\n{name}\t{owner}" for name, owner in owners.items())


def _already_used(project: Project, name: str) -> bool:
    """A decision may reject for one job a library that the project uses for another."""
    try:
        lines = project.repository.grep(name, "HEAD") if project.repository else []
    except Fault:
        return True
    return any(name in dependencies.names_brought(path, line) for path, line in lines)
