"""The same call, with the same result, for the third time."""

from __future__ import annotations

from memory_harness.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.calls.reading import Reading
    from memory_harness.events import Event, Finding
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session

_REPEATS = 3


def note_prompt(_project: Project, session: Session, _prompt: str) -> None:
    session.guard_notes.something_changed()


def note_step(
    project: Project, session: Session, event: Event, readings: list[Reading]
) -> list[Finding]:
    notes = session.guard_notes
    findings = []
    for reading in readings:
        call = reading.call
        signature = files.digest(call.request + call.result)
        # A command that may change files starts the count anew, unless it is itself the repeat.
        repeated = call.kind != "edit" and signature in notes.recent_calls
        waits = call.kind == "wait" or "sleep" in call.command
        if waits or (reading.may_change_files and not repeated):
            notes.something_changed()
        if event.subagent:
            continue
        notes.called(signature)
        if notes.recent_calls.count(signature) == _REPEATS:
            from memory_harness.guards import loops_finding

            findings += loops_finding.unless_polling(project, session, call, signature)
    return findings
