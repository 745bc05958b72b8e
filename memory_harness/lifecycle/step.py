"""After each step. A quiet one only takes notes, and imports nothing that it has no use for."""

from __future__ import annotations

import time

from memory_harness import messages
from memory_harness.checkpoints import request
from memory_harness.errors import Fault
from memory_harness.events import Reply
from memory_harness.guards import table
from memory_harness.journal import record
from memory_harness.session import gauge
from memory_harness.session.turn import UNENDED
from memory_harness.work import commands

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Call, Event
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session
    from memory_harness.work.tracker import Tracker


def handle(event: Event, project: Project, session: Session, tracker: Tracker) -> Reply:
    reply, turn, locations = Reply(), session.turn, project.locations
    edits = locations.inside(event.written)
    writing = [c for c in event.calls if c.kind != "edit" and commands.may_change_files(c)]
    lines = [call.command for call in writing]
    turn.edits_ended(locations.inside(event.to_write) if event.subagent else turn.editing)
    turn.edited(edits)
    turn.step_reported()
    if writing:
        _note_shell(project, session, writing, subagent=event.subagent)

    _note_commit(project, session, [call.command for call in event.calls])
    record.heard(project, session, event, reply)
    if writing:
        from memory_harness.verification import seen

        seen.record(project, event.calls, tracker)
    if locations.progress().stamp() != session.coverage.progress_stamp:
        from memory_harness.checkpoints import sealing

        means = sealing.means_of(locations.progress(), edits, lines)
        sealing.seal_if_rewritten(project, session, tracker, means, reply)
    reply.point_out(table.after_checkpoint(project, session))
    reply.point_out(table.after_step(project, session, event, edits))
    if edits and event.host.asks_user:  # Where it cannot ask, the edit is reported afterwards.
        from memory_harness.guards import protected

        protected.accept(project, session.guard_notes, edits)
    if event.subagent:
        return reply

    conversation = session.conversation
    turn.background_seen(running=False)  # Only a stop says whether one still is.
    conversation.stepped(event.calls)
    added = sum(len(call.request) + len(call.result) for call in event.calls)
    if gauge.read(project, event, conversation, added):
        from memory_harness.checkpoints import records

        records.snapshot_or_tell(project, session, tracker.refresh(), records.NOTICED, reply)
    if event.usage.tokens == 0:
        reply.fault(messages.usage_estimated())
    conversation.branch_seen(project.locations.branch().folder)
    if occasion := conversation.owed_bundle:
        from memory_harness.bundle import bundle  # Rare: a late host, or another branch.

        bundle.give(project, event, session, tracker.refresh(), occasion, reply)

    cycle, unsent = conversation.cycle, conversation.last_result_characters
    if cycle.moved_enough_to_log():
        reply.log("gauge")
    if cycle.awaiting_checkpoint and session.may_be_stale and not turn.planning:
        cycle.request_ignored()
    if cycle.denied_this_step:
        request.count_paused_step(project, session, tracker, reply)
    if asking := request.consider(project, session, tracker, unsent, reply):
        reply.tell_model(*table.with_request(project), asking)
    return reply


def _note_shell(project: Project, session: Session, writing: list[Call], *, subagent: bool) -> None:
    """No hook comes before a command, so it began at some time since the agent's last event."""
    from memory_harness.verification import seen

    turn, lines = session.turn, [call.command for call in writing]
    only_tests = all(seen.only_tests(line, project.config.verify.command) for line in lines)
    end = UNENDED if any(map(commands.goes_on, writing)) else time.time()
    kind = "memory" if all(map(commands.only_remembers, lines)) else "tests" * only_tests
    turn.shell_ran(session.busy_since(subagent=subagent), end, kind or "shell")
    revisions = [name for line in lines for name in commands.revisions_named(line)]
    turn.git_ran(revisions)


def _note_commit(project: Project, session: Session, lines: list[str]) -> None:
    """Only now is it certain that HEAD is the agent's commit, and not one of the user's."""
    verbs = [verb for line in lines if "git" in line for verb in commands.git_verbs(line)]
    if "push" in verbs:
        session.turn.commit_seen("")
    elif "commit" in verbs and project.repository:
        try:
            session.turn.commit_seen(project.repository.head())
        except Fault:
            pass  # The next look at the tree reports it.
