"""At the end of a session, which cannot be refused: a snapshot, and clearing out old state."""

from __future__ import annotations

from memory_harness.checkpoints import cut_off, records
from memory_harness.events import Reply
from memory_harness.journal import record
from memory_harness.session import expiry, gauge, trail

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session
    from memory_harness.work.tracker import Tracker


def handle(event: Event, project: Project, session: Session, tracker: Tracker) -> Reply:
    reply = Reply()
    if event.subagent:
        return reply
    record.heard(project, session, event, reply)
    gauge.read(project, event, session.conversation)
    cut_off.account(project, session, tracker, reply)
    session.end(event.source[:40] or "other")
    work = tracker.refresh()
    records.snapshot_or_tell(project, session, work, "session end", reply)
    reply.log("ended stale" if work.stale else "ended", session.ended)
    expiry.prune(project.store)
    trail.prune()
    return reply
