"""At each prompt: take the baseline that keeps the user's own edits apart, and read the gauge."""

from __future__ import annotations

from memory_harness.checkpoints import cut_off, request, sealing
from memory_harness.enforcing import between_turns
from memory_harness.errors import Fault
from memory_harness.events import Event, Reply
from memory_harness.guards import table
from memory_harness.messages import stop_messages
from memory_harness.project.project import Project
from memory_harness.recall import offer
from memory_harness.session import gauge
from memory_harness.work.tracker import Tracker


def handle(event: Event, project: Project, tracker: Tracker, reply: Reply) -> None:
    if event.subagent:
        return
    # Some hosts hand a refused stop back as a prompt. If that reset the count, it would never end.
    human = event.human and stop_messages.BEFORE_STOP not in event.prompt
    if human:
        cut_off.close_interrupted_turn(project, tracker, reply)
        _begin_turn(project, tracker, event.prompt, reply)
    elif not tracker.session.turn.open:
        tracker.look()
    sealing.seal_if_rewritten(project, tracker, "", reply)
    branch = project.locations.branch().folder
    with tracker.changing() as session:
        conversation = session.conversation
        gauge.refresh_window(project, event.host, conversation)  # Settings change between turns.
        session.turn.prompted(human=human)
        conversation.branch_seen(branch)
        if human:
            conversation.rules.user_spoke()
    between_turns.catch_up(project, tracker, reply, to_model=not conversation.owed_bundle)
    reply.point_out(table.after_checkpoint(project, tracker))

    if occasion := conversation.owed_bundle:
        from memory_harness.bundle import bundle  # Rare: a late host, or another branch.

        bundle.give(project, event, tracker, occasion, reply)
    if conversation.journal.delivery.waits:
        from memory_harness.bundle import earlier

        earlier.give_if_owed(project, event, tracker, reply)
    # A fork starts full, but only its first step says how large the window is.
    if conversation.model:
        asking = request.consider(project, tracker, len(event.prompt), reply)
        if asking:
            reply.tell_model(*table.with_request(project, tracker), asking)
    if human:
        between_turns.offer_to_record(event, tracker, reply)
        _recall(project, event, session.id, reply)


def _begin_turn(project: Project, tracker: Tracker, prompt: str, reply: Reply) -> None:
    work = tracker.look()
    reply.report(table.between_turns(project, tracker))
    ignored = table.watch_ignored(project, work)
    with tracker.changing_work() as (session, latest):
        latest.turn_began(ignored)
        session.conversation.journal.worked_on(work.tree.branch)
        table.note_prompt(project, session, prompt)


def _recall(project: Project, event: Event, session_id: str, reply: Reply) -> None:
    room = event.host.limit - event.host.size("\n\n".join(reply.context)) - 10
    try:
        offered = offer.relevant_entries(project, event, session_id, room)
    except Fault as fault:
        reply.fault(f"nothing was recalled: {fault}")
        return
    if offered:
        reply.tell_model(offered.text)
        reply.log("recall", " ".join(offered.places))
