"""Before an edit: frozen paths, rules, and the pause for a session that will not checkpoint."""

from __future__ import annotations

import os
import time

from memory_harness.gates import edit_pause
from memory_harness.guards import table
from memory_harness.rules import book
from memory_harness.work import marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event, Reply
    from memory_harness.project.project import Project
    from memory_harness.work.tracker import Tracker


def handle(event: Event, project: Project, tracker: Tracker, reply: Reply) -> None:
    paths = project.locations.inside(event.to_write)
    if findings := table.refuse_call(project, event):
        # This needs no limit, because a turn can always end without that edit.
        reply.refuse(findings[0].words, counted=False)
        reply.report(findings)
    elif not event.subagent and _is_paused(project, tracker, paths, reply):
        _refuse_until_checkpoint(event, project, tracker, paths, reply)
    else:
        _apply_rules(event, project, tracker, reply)
        if reply.refusal:
            return
        if (findings := table.ask_about_call(project, paths)) and event.host.can_ask(event):
            reply.ask(f"{reply.question} {findings[0].words}".lstrip())
            reply.report(findings)
        _note_coming_edit(event, project, tracker, paths)


def _apply_rules(event: Event, project: Project, tracker: Tracker, reply: Reply) -> None:
    rules = book.load(project, tracker.end_batch).with_triggers
    if not any(rule.edits or rule.tools for rule in rules):
        return
    from memory_harness.enforcing import calls

    for found in calls.of_event(project, event, rules):
        from memory_harness.enforcing import verdicts

        verdicts.on_call(project, tracker, event, found, reply)


def _refuse_until_checkpoint(
    event: Event, project: Project, tracker: Tracker, paths: list[str], reply: Reply
) -> None:
    from memory_harness.checkpoints import request
    from memory_harness.messages import checkpoint_messages

    with tracker.changing() as session:
        session.conversation.cycle.edit_denied()
    progress = project.locations.progress().name
    reply.refuse(checkpoint_messages.edit_paused(progress, session.command))
    reply.log("deny", f"edit pause: {paths[0]}")
    if not event.host.reports_every_call:
        request.count_paused_step(project, tracker, reply)


def _note_coming_edit(event: Event, project: Project, tracker: Tracker, paths: list[str]) -> None:
    new = [path for path in paths if not os.path.lexists(f"{project.root}/{path}")]
    watched = tracker.session.turn.watched
    changed = marks.changed(watched, marks.renewed(project.root, watched))
    if marks.is_news(project, tracker.session.turn, paths):
        with tracker.changing() as session:
            session.turn.step_under_way()  # An earlier call of this step may be the cause.
        # After the edit, a change of the user's in the same file could not be told from it.
        tracker.look_again()
    with tracker.changing() as session:
        table.note_call(project, session, paths)
        session.turn.edit_begun(paths, new)
        if not event.subagent:
            session.turn.gate_passed(time.time(), changed)


def _is_paused(project: Project, tracker: Tracker, paths: list[str], reply: Reply) -> bool:
    turn = tracker.session.turn
    cycle = tracker.session.conversation.cycle
    config = project.config.checkpoint
    is_due = edit_pause.pause_is_due(
        asked=cycle.awaiting_checkpoint,
        grace_left=config.grace_steps - cycle.ignored_steps,
        pause_left=config.pause_steps - cycle.paused_steps,
        denials=cycle.denials,
    )
    if turn.planning or not is_due:
        return False
    # One patch, or one step, may hold both the checkpoint and the edit that follows it.
    progress = project.locations.progress()
    if progress.is_among(paths) or not project.locations.work_among(paths):
        return False
    if progress.is_among(turn.editing):
        from memory_harness.checkpoints import sealing

        tracker.end_batch()
        if sealing.seal_if_rewritten(project, tracker, "edit", reply):
            return False
    if not tracker.look().stale:
        with tracker.changing() as session:
            session.conversation.cycle.grace_restarted()  # The agent's commands only read.
        return False
    return True
