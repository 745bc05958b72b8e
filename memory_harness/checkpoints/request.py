"""Asking for a checkpoint, and counting the steps of the edit pause that backs the request."""

from __future__ import annotations

from memory_harness.gates.request import due, is_late
from memory_harness.messages import checkpoint_messages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Reply
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session
    from memory_harness.work.tracker import Tracker


def consider(project: Project, tracker: Tracker, unsent_characters: int, reply: Reply) -> str:
    """The request to make now, if any: at the threshold, near the trigger, or after a deferral."""
    kind, _ = _due(tracker.session, unsent_characters)
    if not kind:
        return ""
    is_needed = kind == "first" or bool(tracker.session.may_be_stale and tracker.look().stale)
    with tracker.changing() as session:
        conversation = session.conversation
        cycle = session.conversation.cycle
        kind, tokens = _due(session, unsent_characters)  # Another hook may have asked meanwhile.
        cycle.deferral_explained()
        if not (kind and is_needed):
            return ""
        cycle.requested(late=is_late(tokens, conversation.trigger))
        session.coverage.asked()
    reply.log("request", f"{kind}; threshold {conversation.threshold} of {conversation.window}")
    names = (project.locations.progress().name, session.command)
    if kind != "first":
        return (
            checkpoint_messages.late_request
            if kind == "late"
            else checkpoint_messages.deferral_reason
        )(*names)
    snapshot(project, tracker, "threshold", reply)
    return checkpoint_messages.checkpoint_request(
        tokens * 100 // conversation.window, cycle.estimated, *names
    )


def _due(session: Session, unsent_characters: int) -> tuple[str, int]:
    """The kind of request, and the count of tokens that it goes by."""
    conversation = session.conversation
    cycle = session.conversation.cycle
    # At 4 characters a token this errs low, so that the request never comes early.
    tokens = cycle.tokens + (0 if cycle.estimated else unsent_characters // 4)
    if session.turn.planning or session.capped:
        return "", tokens  # Plan mode cannot write, so the request is held.
    if cycle.owes_deferral_reason:
        return "deferred", tokens
    limits = (conversation.threshold, conversation.trigger)
    heeded = not cycle.awaiting_checkpoint
    return due(tokens, *limits, requests=cycle.requests, heeded=heeded), tokens


def count_paused_step(project: Project, tracker: Tracker, reply: Reply) -> None:
    with tracker.changing() as session:
        cycle = session.conversation.cycle
        cycle.step_paused()
    if cycle.awaiting_checkpoint and cycle.paused_steps == project.config.checkpoint.pause_steps:
        snapshot(project, tracker, "edit pause released", reply)
        reply.tell_user(checkpoint_messages.pause_released(project.locations.progress().name))
        reply.log("release", "edit pause")


def snapshot(project: Project, tracker: Tracker, why: str, reply: Reply) -> None:
    from memory_harness.checkpoints import records  # With the first look at the tree.

    work = tracker.look()
    records.snapshot_or_tell(project, tracker.session, work, why, reply)
