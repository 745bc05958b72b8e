"""A last message that says the tests pass, when no run supports it."""

from __future__ import annotations

import time

from memory_harness.calls.dependencies import PROSE
from memory_harness.events import Finding
from memory_harness.messages import guard_messages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.calls.reading import Reading
    from memory_harness.events import Event
    from memory_harness.guards import Ending
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session
    from memory_harness.work.work import Work


def note_step(
    project: Project, session: Session, _event: Event, readings: list[Reading]
) -> list[Finding]:
    """Only takes notes: when tests last ran, and whether anything was done afterwards."""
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
                notes.acted(since=session.seen)  # It may share the run's step.
        elif reading.may_change_code:
            notes.acted(since=notes.tested_at)
    return []


def at_stop(project: Project, session: Session, work: Work, ending: Ending) -> list[Finding]:
    code = [path for path in work.turn_work(project.locations) if not path.lower().endswith(PROSE)]
    if not code:
        return []
    from memory_harness.guards.readers import wording
    from memory_harness.verification import evidence

    # Whether content changed is settled by now. Only its order against the run is in question.
    notes = session.guard_notes
    changed = notes.acted_since_test and evidence.changed_after(project, code, notes.tested_at)
    if notes.tested_at and not (notes.tests_failed or changed):
        return []
    if not wording.says_tests_pass(ending.message) or evidence.green_run(project, work):
        return []
    words = guard_messages.unsupported_claim(notes.tests_failed and not changed)
    return [Finding("claim", f"in turn {session.turn.number}", words)]
