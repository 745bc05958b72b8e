"""For the reversal guard: the names that decisions reject, and what to say when one comes in."""

from __future__ import annotations

from memory_harness.calls import dependencies
from memory_harness.errors import Fault
from memory_harness.events import Finding
from memory_harness.memory.decisions import cache as decided
from memory_harness.messages import guard_messages
from memory_harness.project.project import Project
from memory_harness.session.session import Session
from memory_harness.text import words


def rejected_names(project: Project) -> dict[str, str]:
    """Each name, with the id of the last decision that rejected it."""
    rejected: dict[str, str] = {}
    for decision in decided.in_force(project):
        chosen = f"{decision.title} {decision.field('decision')}"
        for option in decision.rejected:
            rejected |= dict.fromkeys(_names_in(option, chosen), decision.id)
    return rejected


def _names_in(option: str, chosen: str) -> list[str]:
    """The library names that a rejected option may stand for, spelled as imports are compared."""
    in_ascii = "".join(c if c.isascii() else " " for c in option)
    parts = in_ascii.replace("`", " ").split()
    if len(parts) > 1:
        # A phrase counts as a whole. One of its words counts only if it is written like a name,
        # and is not also in what was chosen.
        in_chosen = dependencies.tokens(chosen)
        named = [part for part in parts if not part.islower() or f"`{part}`" in f"{option}`"]
        parts = [part for part in named if part.lower() not in in_chosen] + ["-".join(parts)]
    names = [part.lower().replace("_", "-").removesuffix(".js") for part in parts]
    return [name for name in names if len(name) > 1 and name not in words.STOP_WORDS]


def unless_said(project: Project, session: Session, name: str, decision_id: str) -> list[Finding]:
    about = f"{name}, rejected by {decision_id}"
    if session.guard_notes.has_said("reversal", about):
        return []
    if _is_already_used(project, name):
        return [Finding("reversal", about)]  # Noted without words, so that git is asked only once.
    decisions = {decision.id: decision for decision in decided.in_force(project)}
    summary = decisions[decision_id].summary()
    return [Finding("reversal", about, guard_messages.reversal(name, summary))]


def _is_already_used(project: Project, name: str) -> bool:
    """A decision may reject for one job a library that the project uses for another."""
    if project.repository is None:
        return False
    try:
        lines = project.repository.grep(name, "HEAD")
    except Fault:
        return True
    return any(name in dependencies.names_brought(path, line) for path, line in lines)
