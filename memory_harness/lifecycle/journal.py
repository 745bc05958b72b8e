"""Beside the bundle, in a second hook with a limit of its own: give back the journal.

It runs at the same time as the bundle's hook, which may have the lock, so it saves no session.
"""

from __future__ import annotations

from memory_harness.bundle import earlier
from memory_harness.events import Event, Reply
from memory_harness.journal import current, last_words
from memory_harness.project.project import Project
from memory_harness.session.session import Session


def handle(event: Event, project: Project, session: Session | None) -> Reply:
    reply = Reply()
    host = event.host
    if event.source == "compact" and session:
        if session.conversation.journal.delivery.waits and not event.subagent:
            return reply
        entries = current.for_session(project, session)
    else:
        entries = last_words.for_new_session(project, event)
    text = earlier.journal_text(project, event, entries, event.source, host.limit)
    earlier.give(project, event.session, text, event.source, reply)
    return reply
