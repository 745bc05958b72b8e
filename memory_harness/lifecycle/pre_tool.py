"""Before an edit: frozen paths, and the pause for a session that will not checkpoint."""

from __future__ import annotations

import os
import time

from memory_harness.checkpoints import request
from memory_harness.events import Reply
from memory_harness.gates import edit_pause
from memory_harness.guards import frozen, protected, table, undo
from memory_harness.messages import checkpoint_messages
from memory_harness.work import marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event
    from memory_harness.project.project import Project
    from memory_harness.work.tracker import Tracker


def handle(event: Event, project: Project, tracker: Tracker, reply: Reply) -> None:
    written = event.to_write
    paths = project.locations.inside(written)
    if finding := table.guarded("frozen", lambda: frozen.before_edit(project, written), None):
        reply.refuse(finding.words, counted=False)  # No turn needs that edit in order to end.
        reply.report([finding])
    elif not event.subagent and _is_paused(project, tracker, paths, reply):
        with tracker.changing() as session:
            session.conversation.cycle.edit_denied()
        reply.refuse(
            checkpoint_messages.edit_paused(project.locations.progress().name, session.command)
        )
        reply.log("deny", f"edit pause: {paths[0]}")
        if not event.host.reports_every_call:
            request.count_paused_step(project, tracker, reply)
    else:
        if event.host.asks_user and (finding := protected.before_edit(project, paths)):
            reply.ask(finding.words)
            reply.report([finding])
        new = [path for path in paths if not os.path.lexists(f"{project.root}/{path}")]
        watched = tracker.session.turn.watched
        changed = marks.changed(watched, marks.renewed(project.root, watched))
        if marks.is_news(project, tracker.session.turn, paths):
            with tracker.changing() as session:
                session.turn.step_under_way()  # An earlier call of this step may be the cause.
            tracker.look_again()  # Or the user's edit could not be told from the one to come.
        with tracker.changing() as session:
            undo.before_edit(project, session, paths)
            session.turn.edit_begun(paths, new)
            if not event.subagent:
                session.turn.gate_passed(time.time(), changed)


def _is_paused(project: Project, tracker: Tracker, paths: list[str], reply: Reply) -> bool:
    session = tracker.session
    cycle = session.conversation.cycle
    config = project.config.checkpoint
    turn = session.turn
    if turn.planning or not edit_pause.pause_is_due(
        asked=cycle.awaiting_checkpoint,
        grace_left=config.grace_steps - cycle.ignored_steps,
        pause_left=config.pause_steps - cycle.paused_steps,
        denials=cycle.denials,
    ):
        return False
    # One patch, or one step, may hold both the checkpoint and the edit that follows it.
    progress = project.locations.progress()
    if progress.is_among(paths) or not project.locations.work_among(paths):
        return False
    from memory_harness.checkpoints import sealing  # Only once a pause is due.

    if progress.is_among(turn.editing) and sealing.seal_if_rewritten(
        project, tracker, "edit", reply
    ):
        return False
    if not tracker.look().stale:
        with tracker.changing() as session:
            session.conversation.cycle.grace_restarted()  # Its commands only read.
        return False
    return True
