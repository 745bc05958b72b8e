"""Before an edit: frozen paths, and the pause for a session that will not checkpoint."""

from __future__ import annotations

from memory_harness import messages
from memory_harness.checkpoints import request
from memory_harness.events import Reply
from memory_harness.gates import edit_pause
from memory_harness.guards import frozen, protected, table, undo
from memory_harness.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session
    from memory_harness.session.turn import Turn
    from memory_harness.work.tracker import Tracker


def handle(event: Event, project: Project, session: Session, tracker: Tracker) -> Reply:
    reply, written = Reply(), event.to_write
    paths = project.locations.inside(written)
    if finding := table.guarded("frozen", lambda: frozen.before_edit(project, written), None):
        reply.refuse(finding.words, counted=False)  # No turn needs that edit in order to end.
        reply.report([finding])
    elif not event.subagent and _is_paused(project, session, tracker, paths, reply):
        session.conversation.cycle.edit_denied()
        reply.refuse(messages.edit_paused(project.locations.progress().name, session.command))
        reply.log("deny", f"edit pause: {paths[0]}")
        if not event.host.reports_every_call:
            request.count_paused_step(project, session, tracker, reply)
    else:
        if event.host.asks_user and (finding := protected.before_edit(project, paths)):
            reply.ask(finding.words)
            reply.report([finding])
        if _changed_by_someone(project, session.turn, paths):
            tracker.refresh()  # Or the user's edit could not be told from the one to come.
        undo.before_edit(project, session, paths)
        session.turn.edit_begun(paths)
    return reply


def _is_paused(
    project: Project, session: Session, tracker: Tracker, paths: list[str], reply: Reply
) -> bool:
    cycle, config, turn = session.conversation.cycle, project.config.checkpoint, session.turn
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
        project, session, tracker, "edit", reply
    ):
        return False
    if not tracker.refresh().stale:
        cycle.grace_restarted()  # Its commands only read.
        return False
    return True


def _changed_by_someone(project: Project, turn: Turn, paths: list[str]) -> bool:
    """Whether a file that the agent has not touched has changed since the last look."""
    untouched = (p for p in paths if p not in turn.edits and p not in turn.editing)
    return any(files.changed_at(f"{project.root}/{p}") > turn.examined_at for p in untouched)
