"""Before compaction: always a snapshot, and a block for a stale session where that is safe."""

from __future__ import annotations

import time

from memory_harness.checkpoints import records
from memory_harness.events import Event, Host, Reply
from memory_harness.gates import compaction
from memory_harness.messages import checkpoint_messages
from memory_harness.project.project import Project
from memory_harness.session import window_size
from memory_harness.session.conversation import Conversation
from memory_harness.session.session import Session
from memory_harness.work.tracker import Tracker


def handle(event: Event, project: Project, tracker: Tracker, reply: Reply) -> None:
    work = tracker.look()
    if event.subagent:
        records.snapshot_or_tell(project, tracker.session, work, "a subagent's compaction", reply)
        return
    manual = event.source == "manual"
    reason = f"{'manual' if manual else 'automatic'} compaction"
    records.snapshot_or_tell(project, tracker.session, work, reason, reply)
    stale = work.stale
    progress = project.locations.progress().name

    with tracker.changing() as session:
        # An overflow says nothing of the trigger, and the turn cannot go on without compacting.
        estimate = None if manual or event.source == "overflow" else _estimate(session)
        if estimate is not None and not session.conversation.cycle.deferrals:
            window_size.learn_from_compaction(project, event.host, session.conversation, estimate)
        if not stale:
            refuses = False
        elif manual:
            refuses = _blocks(project, event.host, session)
        else:
            refuses = _defers(project, event.host, session, estimate)
        if refuses:
            reply.refuse(checkpoint_messages.compact_blocked(progress, stale))
            reply.log("block" if manual else "defer", f"stale: {', '.join(stale[:10])}")
            return
        _plan_journal(event, session.conversation, manual=manual)
        if stale:
            session.postpone_notice(checkpoint_messages.compacted_stale(progress))
    reply.tell_model(checkpoint_messages.SUMMARY_GUIDANCE)
    reply.log("release" if stale else "allow", event.source)


def _plan_journal(event: Event, conversation: Conversation, *, manual: bool) -> None:
    """The journal waits for the next prompt if only then the host shows what was rewound."""
    notes = conversation.journal
    is_unsettled_fork = conversation.seeks_parent or bool(notes.parent_transcript)
    if manual and (is_unsettled_fork or event.host.shows_rewinds_late(event.transcript)):
        notes.delivery.wait_for_prompt(conversation.compactions)
    else:
        notes.delivery.stop_waiting()


def _estimate(session: Session) -> int | None:
    """The tokens that the next request will have. They are known only right after a step."""
    conversation = session.conversation
    if session.last_event != "step" or not conversation.caught_up or conversation.cycle.estimated:
        return None
    return conversation.cycle.tokens + conversation.last_result_characters // 2


def _blocks(project: Project, host: Host, session: Session) -> bool:
    conversation = session.conversation
    now = time.time()
    repeated = compaction.is_second_try(session.last_event, now, conversation.second_try_until)
    conversation.manual_compaction_tried(now)
    return host.blocks_compaction and project.config.compact.block_manual and not repeated


def _defers(project: Project, host: Host, session: Session, estimate: int | None) -> bool:
    cycle = session.conversation.cycle
    # A configured or learned window may be the API's hard limit, so only the host's own counts.
    window = window_size.hosts_own_window(project, host, session.conversation)
    left = project.config.compact.max_deferrals - cycle.deferrals
    answered = cycle.deferred_at_step != cycle.steps
    if (
        session.turn.planning
        or session.capped
        or not compaction.may_defer(estimate, window, answered=answered, left=left)
    ):
        return False
    cycle.deferred()
    return True
