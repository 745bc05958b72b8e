"""A last message that says the tests pass, when no run supports it."""

from __future__ import annotations

from memory_harness.calls.dependencies import PROSE
from memory_harness.events import Finding
from memory_harness.guards.ending import Ending
from memory_harness.guards.readers import wording
from memory_harness.messages import guard_messages
from memory_harness.project.project import Project
from memory_harness.session.session import Session
from memory_harness.verification import evidence
from memory_harness.work.work import Work


def at_stop(project: Project, session: Session, work: Work, ending: Ending) -> list[Finding]:
    code = [path for path in work.turn_work(project.locations) if not path.lower().endswith(PROSE)]
    if not code:
        return []
    # The code is known to have changed. The question is whether that was before or after the run.
    notes = session.guard_notes
    changed = notes.acted_since_test and evidence.changed_after(project, code, notes.tested_at)
    if notes.tested_at and not (notes.tests_failed or changed):
        return []
    if not wording.says_tests_pass(ending.message) or evidence.green_run(project, work):
        return []
    words = guard_messages.unsupported_claim(notes.tests_failed and not changed)
    return [Finding("claim", f"in turn {session.turn.number}", words)]
