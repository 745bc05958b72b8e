"""Whether an event has anything for the journal.

Every step runs this, and most have nothing to record. The modules that make and write entries
are therefore imported only once there is something.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.calls.reading import Reading
    from memory_harness.events import Event, Reply
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session


def record_event(project: Project, session: Session, event: Event, reply: Reply) -> None:
    """Record the user's words, plans and todos, and note which turn is under way."""
    if not session.keeps_words(project.config):
        return
    notes = session.conversation.journal
    if not event.subagent:
        _check_earlier_prompts(project, session, event)
    began_turn = False
    if event.for_journal or event.opened_by or notes.has_queued:
        from memory_harness.journal import listening

        began_turn = listening.record_words(project, session, event, reply)
    if not event.subagent:
        notes.in_turn(event.turn_id or notes.turn_id)
        notes.event_recorded(prompted=began_turn)
        if event.scheduled is not None:
            notes.schedule_seen(event.scheduled)


def _check_earlier_prompts(project: Project, session: Session, event: Event) -> None:
    """Put on the event a mark for each recorded prompt that the conversation turns out to lack."""
    notes = session.conversation.journal
    has_answered = event.kind in ("step", "stop")
    under_way = "" if event.kind == "session-end" else event.turn_id
    if has_answered and not under_way:
        under_way = notes.turn_id  # Some hosts name the turn only at its prompt.

    marks = []
    if notes.parent_transcript:
        left_behind = event.host.left_behind(event, notes.parent_transcript)
        if left_behind is not None:
            notes.compare_with("")
            marks += left_behind
    # At a prompt, another may be on its way to the model and not yet in the transcript. For the
    # same reason, the turn that is under way is checked only once it is over.
    if event.kind != "prompt" and set(notes.doubts.doubted_turns) - {under_way}:
        from memory_harness.journal import current, entries

        stored = entries.read(project, session.id)
        marks += current.never_sent(event.host, session, stored, except_turn=under_way)
        notes.doubts.turns_checked(but=under_way)
    if has_answered:
        notes.model_answered(under_way)
    event.for_journal[:0] = marks


def commands_ended(
    project: Project, session: Session, readings: list[Reading], reply: Reply
) -> None:
    """Record test runs, failed commands, and commands that pass after having failed."""
    failing = session.conversation.journal.failing
    for reading in readings:
        call = reading.call
        may_be_news = reading.tests or ((call.failed or failing) and reading.may_change_files)
        if call.command and may_be_news and session.keeps_words(project.config):
            from memory_harness.journal import commands

            commands.record_outcomes(project, session, readings, reply)
            return
