"""A session turns up in mid-course: it came from another worktree, or has lost its state."""

from __future__ import annotations

from memory_harness.checkpoints import sealing
from memory_harness.checkpoints.places import keeping
from memory_harness.events import Event
from memory_harness.guards import table
from memory_harness.memory.progress.summary import Progress
from memory_harness.project.project import Project
from memory_harness.work.tracker import Tracker


def handle(event: Event, project: Project, tracker: Tracker) -> None:
    edits = project.locations.inside(event.written if event.kind == "step" else [])
    progress = Progress(project)
    with tracker.changing() as session:
        # Otherwise the first look would take these edits for the user's.
        session.turn.edit_begun(edits, [])
        if not progress.file.is_among(edits):
            sealing.record_seen(session.coverage, progress)
            session.coverage.covered_by(progress.digest)
        session.cap_seen(capped=event.host.caps_turns(event))
    if not progress.file.is_among(edits):
        keeping.session_began(project, progress, tracker.session)
    table.at_start(project, tracker)
    tracker.look()
