"""A fork is its parent's conversation so far, so it begins with the parent's journal."""

from __future__ import annotations

from memory_harness.journal import current, entries
from memory_harness.project.project import Project
from memory_harness.session import lookup
from memory_harness.session.session import Session
from memory_harness.text import display


def inherit(project: Project, fork: Session, parent_id: str) -> None:
    own = entries.read(project, fork.id)
    own_ids = {entry.id for entry in own}
    forked_at = display.timestamp(fork.started)  # The parent may have gone on since.
    inherited = [
        entry.changed(copied_from=entry.copied_from or parent_id)
        for entry in current.for_session_id(project, parent_id)
        if entry.time <= forked_at and entry.id not in own_ids
    ]
    if inherited:
        entries.replace(project, fork.id, inherited + own)
        if parent := lookup.anywhere(project, parent_id):
            fork.conversation.journal.compare_with(parent.conversation.transcript)
