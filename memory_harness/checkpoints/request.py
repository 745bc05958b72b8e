"""Whether it is time to ask for a checkpoint, or to end the edit pause that backs the request."""

from __future__ import annotations

from memory_harness.gates.request import due

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Reply
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session
    from memory_harness.work.tracker import Tracker


def consider(project: Project, tracker: Tracker, unsent_characters: int, reply: Reply) -> str:
    """The request to make now, if any: at the threshold, near the trigger, or after a deferral."""
    kind, _ = _kind_due(tracker.session, unsent_characters)
    if not kind:
        return ""
    from memory_harness.checkpoints import asking  # Rare: a few times in a cycle at most.

    is_needed = kind == "first" or asking.is_stale(tracker)
    with tracker.changing() as session:
        # Another hook may have asked meanwhile.
        kind, tokens = _kind_due(session, unsent_characters)
        session.conversation.cycle.deferral_explained()
        if not (kind and is_needed):
            return ""
        asking.note_request(session, tokens)
    return asking.make_request(project, tracker, kind, tokens, reply)


def _kind_due(session: Session, unsent_characters: int) -> tuple[str, int]:
    """The kind of request that is due, if any, and the count of tokens that it goes by."""
    conversation = session.conversation
    cycle = conversation.cycle
    tokens = cycle.tokens
    if not cycle.estimated:
        # At 4 characters a token this errs low, so that the request never comes early.
        tokens += unsent_characters // 4
    if session.turn.planning or session.capped:
        return "", tokens  # The agent cannot write in plan mode, nor spare a turn under a cap.
    if cycle.owes_deferral_reason:
        return "deferred", tokens
    kind = due(
        tokens,
        conversation.threshold,
        conversation.trigger,
        requests=cycle.requests,
        heeded=not cycle.awaiting_checkpoint,
    )
    return kind, tokens


def count_paused_step(project: Project, tracker: Tracker, reply: Reply) -> None:
    with tracker.changing() as session:
        cycle = session.conversation.cycle
        cycle.step_paused()
    if cycle.awaiting_checkpoint and cycle.paused_steps == project.config.checkpoint.pause_steps:
        from memory_harness.checkpoints import asking

        asking.release_pause(project, tracker, reply)
