"""A subagent starts with none of its parent's context. Give it what binds it."""

from __future__ import annotations

from memory_harness.bundle import subagent
from memory_harness.events import Event, Reply
from memory_harness.journal import current
from memory_harness.project.project import Project
from memory_harness.session.session import Session


def handle(event: Event, project: Project, session: Session | None) -> Reply:
    reply = Reply()
    entries = []
    if session and project.config.bundle.requests:
        entries = current.for_session(project, session)
    if words := subagent.build(project, entries):
        reply.tell_model(words)
    return reply
