"""A turn cut off before Stop, by the user or by an API error."""

from __future__ import annotations

from memory_harness.checkpoints import cut_off
from memory_harness.events import Reply
from memory_harness.journal import record
from memory_harness.session import gauge

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session
    from memory_harness.work.tracker import Tracker


def handle(event: Event, project: Project, session: Session, tracker: Tracker) -> Reply:
    reply, conversation = Reply(), session.conversation
    if event.subagent:
        return reply
    record.heard(project, session, event, reply)
    record.turn_ended(project, session, None, reply)
    gauge.read(project, event, conversation)
    # With no transcript, nothing says which tool was cut short.
    cut_off.account(project, session, tracker, reply, unseen_shell=not conversation.cycle.reported)
    reply.log("interrupted")
    return reply
