"""At each prompt: take the baseline that keeps the user's own edits apart, and read the gauge."""

from __future__ import annotations

from memory_harness import messages
from memory_harness.checkpoints import cut_off, records, request, sealing
from memory_harness.errors import Fault
from memory_harness.events import Reply
from memory_harness.guards import frozen, protected, table, undo
from memory_harness.journal import record
from memory_harness.recall import offer
from memory_harness.session import gauge

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session
    from memory_harness.work.tracker import Tracker
    from memory_harness.work.work import Work


def handle(event: Event, project: Project, session: Session, tracker: Tracker) -> Reply:
    reply, conversation = Reply(), session.conversation
    if event.subagent:
        return reply
    # Some hosts hand a refused stop back as a prompt. If that reset the count, it would never end.
    human = event.human and messages.BEFORE_STOP not in event.prompt
    record.heard(project, session, event, reply)
    if gauge.read(project, event, conversation, len(event.prompt)):
        records.snapshot_or_tell(project, session, tracker.refresh(), records.NOTICED, reply)
    gauge.refresh_window(project, event.host, conversation)  # Settings can change between turns.

    if human:
        cut_off.account(project, session, tracker, reply)
        _begin_turn(project, session, tracker.refresh(), event.prompt, reply)
    elif not session.turn.open:
        tracker.refresh()
    sealing.seal_if_rewritten(project, session, tracker, "", reply)
    session.turn.prompted(human=human)
    reply.point_out(table.after_checkpoint(project, session))

    conversation.branch_seen(project.locations.branch().folder)
    if occasion := conversation.owed_bundle:
        from memory_harness.bundle import bundle  # Rare: a late host, or another branch.

        bundle.give(project, event, session, tracker.refresh(), occasion, reply)
    # A fork starts full, but only its first step says how large the window is.
    if conversation.model and (
        asking := request.consider(project, session, tracker, len(event.prompt), reply)
    ):
        reply.tell_model(*table.with_request(project), asking)
    if human:
        _recall(project, event, session.id, reply)
    return reply


def _begin_turn(project: Project, session: Session, work: Work, prompt: str, reply: Reply) -> None:
    reply.report(protected.changes(project, session.guard_notes, work))
    work.turn_began(table.guarded("frozen", lambda: frozen.ignored_contents(project, work), {}))
    session.guard_notes.prompted(to_revert=undo.is_asked_for(prompt))


def _recall(project: Project, event: Event, session_id: str, reply: Reply) -> None:
    room = event.host.limit - event.host.size("\n\n".join(reply.context)) - 10
    try:
        lines = offer.relevant_entries(project, event, session_id, room)
    except Fault as fault:
        return reply.fault(f"nothing was recalled: {fault}")
    if lines:
        reply.tell_model("\n".join([messages.RECALLED, *lines]))
        reply.log("recall", offer.places(lines))
    return None
