"""A subagent starts with none of its parent's context. Give it what binds it."""

from __future__ import annotations

from memory_harness.bundle import subagent
from memory_harness.events import Reply
from memory_harness.journal import current

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session


def handle(event: Event, project: Project, session: Session | None) -> Reply:
    reply = Reply()
    found = []
    if session and project.config.bundle.requests:
        found = current.of(project.store, session)
    if words := subagent.build(project, found):
        reply.tell_model(words)
    return reply
