"""At the end of a session, which cannot be refused: a snapshot, and clearing out old state."""

from __future__ import annotations

from memory_harness.checkpoints import cut_off, records
from memory_harness.events import Event, Reply
from memory_harness.journal import entries, ruled, writing
from memory_harness.project.project import Project
from memory_harness.rules import book
from memory_harness.session import expiry, trail
from memory_harness.work.tracker import Tracker


def handle(event: Event, project: Project, tracker: Tracker, reply: Reply) -> None:
    if event.subagent:
        return
    was_in_mid_turn = tracker.session.turn.open
    cut_off.close_interrupted_turn(project, tracker, reply)
    with tracker.changing() as session:
        if was_in_mid_turn:
            writing.turn_ended(project, session, None, reply)
        session.end(event.source[:40] or "other")
    work = tracker.look()
    records.snapshot_or_tell(project, session, work, "session end", reply)
    reply.log("ended stale" if work.stale else "ended", session.ended)
    trail.set_project(session.id, project.root)  # It then lasts as long as the journal.
    if entries.has_its_own(entries.read(project, session.id)):
        # The user may delete a rule before the next start, and its words must not come back then.
        ruled.note(project, [rule.text for rule in book.load(project).rules])
    else:
        entries.replace(project, session.id, [])  # It would push out one in which the user spoke.
    expiry.prune(project)
    expiry.prune_trail()
