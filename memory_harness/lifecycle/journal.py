"""Beside the bundle, in a second hook with a limit of its own: give back the journal.

It runs at the same time as the first, which may hold the lock for long, so it saves no session.
"""

from __future__ import annotations

from memory_harness.bundle import earlier
from memory_harness.events import Reply
from memory_harness.journal import carry, current

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session


def handle(event: Event, project: Project, session: Session | None) -> Reply:
    reply = Reply()
    host = event.host
    if event.source == "compact" and session:
        if session.conversation.journal.waits and not event.subagent:
            return reply
        found = current.of(project.store, session)
    else:
        found = carry.inherited(project, event)
    told = earlier.journal_text(project, event, found, event.source, host.limit)
    earlier.give(project, event.session, told, event.source, reply)
    return reply
