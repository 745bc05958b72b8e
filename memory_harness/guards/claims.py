"""A last message that says the tests pass, when no run supports it."""

from __future__ import annotations

import time

from memory_harness import messages
from memory_harness.events import Finding
from memory_harness.guards import PROSE
from memory_harness.text import shell
from memory_harness.verification import test_runs
from memory_harness.work import commands

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event
    from memory_harness.guards import Ending
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session
    from memory_harness.work.work import Work


def after_step(project: Project, session: Session, event: Event) -> list[Finding]:
    """Only takes notes: when tests last ran, and whether anything was done afterwards."""
    notes, locations = session.guard_notes, project.locations
    for call in event.calls:
        if run := test_runs.run_in(call, project.config.verify.command):
            notes.tested(time.time(), failed=run.outcome == "failed")
        elif not (notes.tested_at and commands.may_change_files(call)):
            continue
        elif call.kind == "edit":
            if locations.work_among(locations.inside(call.paths)):
                notes.acted(since=session.seen)  # It may share the run's step.
        elif call.kind == "external" or commands.may_change_code(shell.commands(call.command)):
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
    words = messages.unsupported_claim(notes.tests_failed and not changed)
    return [Finding("claim", f"in turn {session.turn.number}", words)]
