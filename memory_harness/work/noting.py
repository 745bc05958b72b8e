"""Making the note of a step. This runs no git, and its caller has taken the session's lock."""

from __future__ import annotations

import os
import time

from memory_harness.calls import effects
from memory_harness.system import git_files, platform
from memory_harness.work import marks, notebook
from memory_harness.work.note import UNENDED, Note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.calls.reading import Reading
    from memory_harness.events import Event
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session


def step(
    project: Project, session: Session, event: Event, readings: list[Reading]
) -> tuple[Note, bool]:
    """Returns the step's note, and whether to look at the tree now."""
    turn = session.turn
    locations = project.locations
    if turn.committing_since:
        from memory_harness.work import unreported  # Rare: a commit of ours was killed.

        unreported.note_commit(project, session)
    edited = locations.inside(event.written)
    created = [path for path in edited if path in turn.creating]
    turn.edits_ended(locations.inside(event.to_write) if event.subagent else turn.editing)
    turn.step_reported()
    did = effects.together([reading.effects for reading in readings])
    # No hook comes before a command, so it began at some time since the agent's last event.
    start = session.busy_since()
    if event.subagent:
        start = float(turn.subagents.get(event.subagent_id, start))
        turn.subagent_stepped(event.subagent_id, time.time())
    folder = event.cwd or project.root
    if did.changes_folder and not event.subagent:
        # The event's folder is where the line ended up, which is past any `cd` of its own.
        folder = session.folder or folder

    note = Note(start, edited=edited, created=created)
    written = edited
    if did.reach:
        from memory_harness.work import command_notes  # Most steps only read or edit.

        note, named = command_notes.with_commands(note, project, session, event, readings, folder)
        written = [*edited, *named]
    watched = _renewed_marks(project, session, written)
    changed = marks.changed(turn.watched, watched)
    note.finish(time.time(), {path: left for path, left in changed.items() if path not in written})
    if edited or note.changed or did.reach:
        notebook.record(project, session, note, watched)
    if did.goes_on:
        notebook.record(project, session, Note(note.start, UNENDED, effects.ANYTHING), {})
    if event.written:
        _note_other_checkouts(project, session, event.written)

    may_settle = turn.unsettled and bool(did.reach or edited)
    if may_settle or _cannot_wait(note):
        return note, True
    # What the agent reads, it may be about to change with a command, before which no hook comes.
    read = marks.existing_files(project, folder, did.read)
    for call in event.calls:
        if call.kind == "read":
            read += locations.inside(call.paths)
    return note, marks.is_news(project, turn, read)


def _cannot_wait(note: Note) -> bool:
    """Whether later steps would blur what this one did."""
    unexplained = note.changed and note.reach < effects.ANYTHING
    new_rules = any(path.endswith(".gitignore") for path in (*note.edited, *note.named))
    return bool(unexplained or new_rules or note.git_verbs or note.moves or note.copies)


def _renewed_marks(project: Project, session: Session, written: list[str]) -> dict[str, str]:
    """The marks as they are now. A file that a subagent is about to write is left to its step."""
    turn = session.turn
    paths = [path for path in turn.watched if path not in turn.editing]
    new = [path for path in written if path not in turn.watched]
    room = max(marks.MOST_WATCHED - len(turn.watched), 0)
    paths += new[:room]
    return marks.renewed(project.root, {path: turn.watched.get(path, "") for path in paths})


def _note_other_checkouts(project: Project, session: Session, written: list[str]) -> None:
    """No look at this tree shows an edit in another worktree, even one that lies inside it."""
    checkout = project.checkout
    if not (checkout and checkout.has_other_worktrees()):
        return
    real = (platform.real_path(os.path.join(project.root, path)) for path in written)
    session.turn.edited_elsewhere(
        [path for path in real if git_files.checkout_top(path) not in (None, checkout.top)]
    )
