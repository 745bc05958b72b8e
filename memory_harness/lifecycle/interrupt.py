"""A turn cut off before Stop, by the user or by an API error."""

from __future__ import annotations

from memory_harness.checkpoints import cut_off
from memory_harness.events import Event, Reply
from memory_harness.journal import writing
from memory_harness.project.project import Project
from memory_harness.work.tracker import Tracker


def handle(event: Event, project: Project, tracker: Tracker, reply: Reply) -> None:
    if event.subagent:
        return
    with tracker.changing() as session:
        writing.turn_ended(project, session, None, reply)
    cut_off.close_interrupted_turn(project, tracker, reply, just_now=True)
    reply.log("interrupted")
