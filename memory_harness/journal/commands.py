"""Recording how commands ended: test runs, failures, and the passes that settle a failure."""

from __future__ import annotations

from memory_harness.calls import shell
from memory_harness.calls.reading import Reading
from memory_harness.events import Reply
from memory_harness.journal import writing
from memory_harness.journal.entry import Entry
from memory_harness.journal.writing import LONGEST_ABOUT, masked
from memory_harness.project.project import Project
from memory_harness.session.notes import JournalNotes
from memory_harness.session.session import Session
from memory_harness.text import display

_NAMES_A_TEST = ("FAILED ", "FAIL ", "--- FAIL", "(fail)")
_TROUBLE = ("error", "fail", "fatal", "panic", "exception", "cannot", "not found", "denied")


def record_outcomes(
    project: Project, session: Session, readings: list[Reading], reply: Reply
) -> None:
    new = []
    for reading in readings:
        if reading.call.command and reading.call.ran:
            new += _entries_for(reading, session.conversation.journal)
    writing.append(project, session, new, reply)


def _entries_for(reading: Reading, notes: JournalNotes) -> list[Entry]:
    run = reading.tests
    if run is None:
        return _failure_or_pass(reading, notes)
    about: str = run.outcome
    if run.outcome == "failed":
        about = f"failed {telling_line(reading.call.result)}".strip()
    command = display.clip(" ".join(map(shell.quoted, run.command.words)), LONGEST_ABOUT)
    tested = Entry("test", masked(command), about)
    # After a pipe the exit code is the filter's, which says nothing.
    if reading.call.failed and (run.outcome == "failed" or run.command.then == "|"):
        return [tested]
    # A script can also fail, and be mended, outside its tests.
    return [tested, *_failure_or_pass(reading, notes)]


def _failure_or_pass(reading: Reading, notes: JournalNotes) -> list[Entry]:
    call = reading.call
    if not reading.may_change_files:
        return []  # A search or a listing that finds nothing is an answer, not a failure.
    if not (call.failed or notes.failing):
        return []
    command = masked(display.clip(call.command, LONGEST_ABOUT))
    had_failed = notes.command_ended(command, failed=call.failed)
    if call.failed:
        return [Entry("failed", command, telling_line(call.result))]
    return [Entry("passed", command)] if had_failed else []


def telling_line(output: str) -> str:
    """The first line to name a failed test, or else the last to name trouble, or else the last."""
    lines = [line for line in masked(output[-20_000:]).split("\n") if line.strip()]
    for line in lines:
        if line.startswith(_NAMES_A_TEST):
            return display.clip(line, 200)
    for line in reversed(lines):
        if any(word in line.lower() for word in _TROUBLE):
            return display.clip(line, 200)
    return display.clip(lines[-1], 200) if lines else ""
