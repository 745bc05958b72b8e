"""After each step. A quiet one only takes notes, and imports nothing that it has no use for."""

from __future__ import annotations

from memory_harness import preload
from memory_harness.calls import effects
from memory_harness.calls.reading import Reading
from memory_harness.checkpoints import request
from memory_harness.events import Finding
from memory_harness.guards import table
from memory_harness.journal import record
from memory_harness.work import noting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event, Reply
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session
    from memory_harness.work.note import Note
    from memory_harness.work.tracker import Tracker

_AFTER_AN_EDIT = ("guards.misplaced", "guards.protected", "guards.reversal", "recall.at_edit")


def handle(event: Event, project: Project, tracker: Tracker, reply: Reply) -> None:
    locations = project.locations
    readings = [Reading(call, project.config.verify.command) for call in event.calls]
    ran_tests = any(reading.tests for reading in readings)
    if ran_tests:
        preload.group("test-run", "verification.seen", "work.look", "journal.commands")
        from memory_harness.verification import seen

        seen.take_result_of_verify(project, tracker.session, readings)
    edits = locations.inside(event.written)
    if edits:
        preload.group("edit", *_AFTER_AN_EDIT)
    progress_stamp = locations.progress().stamp()
    with tracker.changing() as session:
        note, needs_a_look = noting.step(project, session, event, readings)
        session.conversation.rules.step_ended(event.subagent_id)
        record.commands_ended(project, session, readings, reply)
        findings = table.note_step(project, session, event, readings, edits)

    if _concerns_rules(session, readings):
        preload.group("rules", "enforcing.after_step")
        from memory_harness.enforcing import after_step

        after_step.handle(project, tracker, event, readings, reply)
    if needs_a_look or any(_may_change_branch(reading) for reading in readings):
        branch = tracker.look_again().tree.branch
        with tracker.changing() as session:
            session.conversation.journal.worked_on(branch)
    reply.point_out(table.said_once(tracker, _doubts(project, tracker.session, note)))
    if any("commit" in reading.effects.git_verbs for reading in readings):
        reply.point_out(table.after_commit(project, tracker))
    if ran_tests:
        seen.record(project, readings, tracker)
    if progress_stamp != tracker.session.coverage.progress_stamp:
        _seal(project, tracker, readings, edits, reply)
    reply.point_out(table.after_checkpoint(project, tracker))
    findings += table.after_step(project, tracker, event, readings, edits)
    reply.point_out(table.said_once(tracker, findings))
    if not event.subagent:
        _watch_context(event, project, tracker, reply)
    # This comes last, so that it does not repeat a bundle that the same step gives.
    if (edits or note.named) and project.config.recall.entries:
        from memory_harness.recall import at_edit

        at_edit.offer(project, tracker, event, list(dict.fromkeys(edits + note.named)), reply)


def _concerns_rules(session: Session, readings: list[Reading]) -> bool:
    """A rule may require a command that only reads, such as `git fetch`."""
    if session.conversation.rules.has_requirements and any(one.commands for one in readings):
        return True
    return any(reading.may_change_files for reading in readings)


def _may_change_branch(reading: Reading) -> bool:
    return any(verb in ("checkout", "switch", "branch") for verb in reading.effects.git_verbs)


def _seal(
    project: Project, tracker: Tracker, readings: list[Reading], edits: list[str], reply: Reply
) -> None:
    preload.group(
        "seal",
        "checkpoints.sealing",
        "checkpoints.places.keeping",
        "work.look",
        "memory.progress.summarising",
        "guards.drift",
        "guards.secrets",
    )
    from memory_harness.checkpoints import sealing

    tracker.end_batch()
    commands = [r.call.command for r in readings if r.call.kind != "edit" and r.may_change_files]
    means = sealing.means_of(project.locations.progress(), edits, commands)
    sealing.seal_if_rewritten(project, tracker, means, reply)


def _doubts(project: Project, session: Session, note: Note) -> list[Finding]:
    """Warn of files that the user may have changed, or the agent would commit them as its own."""
    turn = session.turn
    paths = {*note.edited, *note.named}.intersection(turn.doubtful)
    if note.changed and note.reach >= effects.TESTS:
        paths.update(project.locations.work_among(turn.watched.keys() & note.changed.keys()))
    if not paths:
        return []
    from memory_harness.messages import stop_messages

    about = f"{sorted(paths)} in turn {turn.number}"
    return [Finding("doubtful", about, stop_messages.may_be_the_users(sorted(paths)))]


def _watch_context(event: Event, project: Project, tracker: Tracker, reply: Reply) -> None:
    if event.usage.tokens == 0:
        from memory_harness.messages import fault_messages

        reply.fault(fault_messages.usage_estimated())
    branch = project.locations.branch().folder
    with tracker.changing() as session:
        conversation = session.conversation
        cycle = session.conversation.cycle
        session.turn.background_seen(running=False)  # Only a stop shows a background agent.
        conversation.branch_seen(branch)
        if cycle.moved_enough_to_log():
            reply.log("gauge")
        if cycle.awaiting_checkpoint and session.may_be_stale and not session.turn.planning:
            cycle.request_ignored()
    if occasion := conversation.owed_bundle:
        from memory_harness.bundle import bundle  # Rare: a late host, or another branch.

        tracker.end_batch()
        bundle.give(project, event, tracker, occasion, reply)
    if conversation.journal.delivery.waits:
        from memory_harness.bundle import earlier  # Rare: a turn that no prompt began.

        tracker.end_batch()
        earlier.give_if_owed(project, event, tracker, reply)
    if cycle.denied_this_step:
        request.count_paused_step(project, tracker, reply)
    if asking := request.consider(project, tracker, conversation.last_result_characters, reply):
        tracker.end_batch()
        reply.tell_model(*table.with_request(project, tracker), asking)
