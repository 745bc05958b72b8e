"""For the claims guard: when tests last ran, and whether anything was done afterwards."""

from __future__ import annotations

import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.calls.reading import Reading
    from memory_harness.events import Event
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session


def note_step(project: Project, session: Session, _event: Event, readings: list[Reading]) -> None:
    notes = session.guard_notes
    locations = project.locations
    for reading in readings:
        call = reading.call
        if run := reading.tests:
            notes.tested(time.time(), failed=run.outcome == "failed")
        elif not (notes.tested_at and reading.may_change_files):
            continue
        elif call.kind == "edit":
            if locations.work_among(locations.inside(call.paths)):
                # The edit may be in the same step as the run, so it counts from the step's start.
                notes.acted(since=session.seen)
        elif reading.may_change_code:
            notes.acted(since=notes.tested_at)
