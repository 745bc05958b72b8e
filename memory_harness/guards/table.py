"""Which guard looks at which moment. Only those that are switched on are even imported."""

from __future__ import annotations

from memory_harness.system import deadline

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    from memory_harness.calls.reading import Reading
    from memory_harness.events import Event, Finding
    from memory_harness.guards import Ending
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session
    from memory_harness.work.tracker import Tracker
    from memory_harness.work.work import Work

    T = TypeVar("T")


_GUARDS = {
    "note_step": ("claims", "loops"),
    "after_step": ("reversal",),
    "after_commit": ("secrets",),
    "after_failure": ("paths",),
    "after_edits": ("secrets", "undo", "misplaced"),
    "after_checkpoint": ("drift", "secrets"),
    "with_request": ("drift",),
    "at_stop": ("frozen", "secrets", "removals", "claims"),
}


def guarded(name: str, look: Callable[[], T], otherwise: T) -> T:
    """A guard that fails or runs long costs only its own findings, and the user is told."""
    return deadline.extra(f"the {name} guard", look, otherwise)


def _run(moment: str, project: Project, *facts: object) -> list[Any]:
    """A guard's module has a function named for each of its moments."""

    def look(name: str) -> list[Any]:
        module = __import__(f"{__package__}.{name}", fromlist=[moment])
        return guarded(name, lambda: list(getattr(module, moment)(project, *facts)), [])

    names = (name for name in _GUARDS[moment] if getattr(project.config.guards, name))
    return [found for name in names for found in look(name)]


def said_once(tracker: Tracker, findings: list[Finding]) -> list[Finding]:
    if not findings:
        return []
    with tracker.changing() as session:
        new = session.guard_notes.unsaid(findings)
        session.guard_notes.spoke(new)
    return new


def note_step(
    project: Project, session: Session, event: Event, readings: list[Reading]
) -> list[Finding]:
    """The guards that keep notes on a step. They run under the session's lock, and ask no git."""
    return _run("note_step", project, session, event, readings)


def after_step(
    project: Project,
    tracker: Tracker,
    event: Event,
    readings: list[Reading],
    edits: list[str],
    noted: list[Finding],
) -> list[Finding]:
    """What is new among the `noted` findings and the other guards', now counted as said."""
    session = tracker.session
    findings = noted + _run("after_step", project, session, readings)
    if any(call.failed for call in event.calls):
        findings += _run("after_failure", project, session, event)
    findings += _run("after_edits", project, session, edits) if edits else []
    return said_once(tracker, findings)


def after_commit(project: Project, tracker: Tracker) -> list[Finding]:
    """The same for a commit that the agent made with git."""
    return said_once(tracker, _run("after_commit", project, tracker.look()))


def after_checkpoint(project: Project, tracker: Tracker) -> list[Finding]:
    """The same for a checkpoint of the agent's, whichever hook or command sealed it."""
    if not tracker.session.coverage.unreviewed:
        return []
    findings = _run("after_checkpoint", project, tracker.session.coverage)
    with tracker.changing() as session:
        session.coverage.reviewed()
    return said_once(tracker, findings)


def with_request(project: Project) -> list[str]:
    return _run("with_request", project)


def at_stop(project: Project, session: Session, work: Work, ending: Ending) -> list[Finding]:
    """What has not been said yet. This changes nothing."""
    return session.guard_notes.unsaid(_run("at_stop", project, session, work, ending))
