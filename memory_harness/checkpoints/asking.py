"""Asking for a checkpoint, and ending the edit pause, once `request` has found that it is time."""

from __future__ import annotations

from memory_harness.checkpoints import records
from memory_harness.events import Reply
from memory_harness.gates.request import is_late
from memory_harness.messages import checkpoint_messages
from memory_harness.project.project import Project
from memory_harness.session.session import Session
from memory_harness.work.tracker import Tracker


def is_stale(tracker: Tracker) -> bool:
    """Whether there is work that no checkpoint covers. git is asked only if there may be."""
    return bool(tracker.session.may_be_stale and tracker.look().stale)


def note_request(session: Session, tokens: int) -> None:
    """The caller has taken the session's lock."""
    conversation = session.conversation
    conversation.cycle.requested(late=is_late(tokens, conversation.trigger))
    session.coverage.asked()


def make_request(project: Project, tracker: Tracker, kind: str, tokens: int, reply: Reply) -> str:
    """Log the request and return its words. The first one of a cycle also takes a snapshot."""
    conversation = tracker.session.conversation
    command = tracker.session.command
    reply.log("request", f"{kind}; threshold {conversation.threshold} of {conversation.window}")
    progress = project.locations.progress().name
    if kind == "late":
        return checkpoint_messages.late_request(progress, command)
    if kind == "deferred":
        return checkpoint_messages.deferral_reason(progress, command)
    _take_snapshot(project, tracker, "threshold", reply)
    percent = tokens * 100 // conversation.window
    estimated = conversation.cycle.estimated
    return checkpoint_messages.checkpoint_request(percent, estimated, progress, command)


def release_pause(project: Project, tracker: Tracker, reply: Reply) -> None:
    _take_snapshot(project, tracker, "edit pause released", reply)
    reply.tell_user(checkpoint_messages.pause_released(project.locations.progress().name))
    reply.log("release", "edit pause")


def _take_snapshot(project: Project, tracker: Tracker, why: str, reply: Reply) -> None:
    work = tracker.look()
    records.snapshot_or_tell(project, tracker.session, work, why, reply)
