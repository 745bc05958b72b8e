"""Notes on the stretches of a session that no step has reported.

These are a command of ours that is still running, a commit of ours, and calls that were cut off.
This runs no git, and its caller has taken the session's lock.
"""

from __future__ import annotations

import time

from memory_harness.calls import effects
from memory_harness.project.project import Project
from memory_harness.session.session import Session
from memory_harness.work import marks, notebook
from memory_harness.work.note import Note


def note_own_command(project: Project, session: Session, line_began: float) -> None:
    """A command of ours is running. What else its line has done is known only after the step."""
    note_commit(project, session)  # An earlier command of this step may have been killed.
    now = time.time()
    # A shell that outlives its lines does not tell when this one began.
    start = line_began if line_began >= session.busy_since() else now
    # Our command has just written the memory, so the times of those files say nothing.
    code = project.locations.work_among(session.turn.watched)
    watched = _marks_changed_since(project, session, code, start)
    changed = marks.changed(session.turn.watched, watched)
    reach = effects.ANYTHING if start < now else effects.MEMORY
    notebook.record(
        project, session, Note(start, now, reach, changed=changed, provisional=True), watched
    )
    session.turn.step_under_way()


def note_commit(project: Project, session: Session) -> None:
    """git's hooks may have written files during a commit of ours, even one that was killed."""
    start = session.turn.committing_since
    if not start:
        return
    watched = _marks_changed_since(project, session, list(session.turn.watched), start)
    changed = marks.changed(session.turn.watched, watched)
    note = Note(start, time.time(), effects.ANYTHING, changed=changed, commit_hooks=True)
    notebook.record(project, session, note, watched)
    session.turn.commit_ended()


def note_cut_off(project: Project, session: Session, *, had_command: bool, just_now: bool) -> None:
    """Note the calls of a step that was never reported.

    Unless that was `just_now`, the user has had time to change the agent's files since.
    """
    turn = session.turn
    if just_now:
        note_commit(project, session)
    watched = marks.renewed(project.root, turn.watched)
    changed = marks.changed(turn.watched, watched)
    start = session.busy_since()
    now = time.time()
    if changed and not just_now:
        notebook.record(project, session, Note(start, now, changed=changed), watched)
        changed = {}
    if had_command or turn.editing:
        reach = effects.ANYTHING if had_command else effects.NOTHING
        note = Note(start, now, reach, edited=turn.editing, changed=changed, cut_off=True)
        watched = {path: mark for path, mark in watched.items() if path not in turn.editing}
        notebook.record(project, session, note, watched)
    turn.edits_ended(turn.editing)
    turn.commit_ended()
    turn.step_reported()


def _marks_changed_since(
    project: Project, session: Session, paths: list[str], moment: float
) -> dict[str, str]:
    watched = session.turn.watched
    now = marks.renewed(project.root, {path: watched[path] for path in paths})
    return {path: mark for path, mark in now.items() if marks.time_in(mark) >= moment}
