"""One short segment for a host's status line. It runs no git and takes no session's lock."""

from __future__ import annotations

from memory_harness.events import Reply
from memory_harness.session import window_size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session


def handle(event: Event, project: Project, session: Session | None) -> Reply:
    window_size.learn_from_percentage(project, event, session.conversation.window if session else 0)
    reply = Reply()
    reply.tell_model(segment(project, session, event.percent))
    return reply


def segment(project: Project, session: Session | None, percent: int = 0) -> str:
    """`percent` is the host's own figure, if it gave one."""
    stale = False
    if session:
        conversation = session.conversation
        coverage = session.coverage
        percent = percent or conversation.cycle.tokens * 100 // (conversation.window or 1)
        edited = project.locations.work_among(session.turn.edits)
        stale = coverage.stale or coverage.found_stale or bool(edited)
    state = "stale" if stale else "fresh"
    return f"ctx {percent}% · checkpoint {state}"
