"""Beside the bundle, in a second hook with a limit of its own: give back the journal.

It runs at the same time as the first, which may hold the lock for long, so it saves no session.
"""

from __future__ import annotations

from memory_harness.bundle import earlier
from memory_harness.events import Reply
from memory_harness.journal import carry, entries, record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session


def handle(event: Event, project: Project, session: Session | None) -> Reply:
    reply, host = Reply(), event.host
    if event.source == "compact" and session:
        # The last step's words may be in the transcript alone, until the other hook has run.
        host.measure(event, session.conversation.bookmark(event.transcript, after_step=False))
        found = entries.read(project.store, session.id, session.conversation)
        late = [entry for said in event.heard for entry in record.as_entries(said.kind, said)]
        known = {(entry.kind, entry.text) for entry in found[-20:]}
        found += [entry for entry in late if (entry.kind, entry.text) not in known]
    else:
        found = carry.inherited(project, event)
    told = earlier.of(project, event, found, event.source, host.limit)
    earlier.give(project, event.session, told, event.source, reply)
    return reply
