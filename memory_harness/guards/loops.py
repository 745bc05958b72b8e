"""The same call, with the same result, for the third time."""

from __future__ import annotations

from memory_harness import messages
from memory_harness.events import Finding
from memory_harness.messages import guard_messages
from memory_harness.system import files
from memory_harness.text import display

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.calls.reading import Reading
    from memory_harness.events import Call, Event
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session


# What such calls look at changes by itself, so repeating them is waiting.
_POLLING = (
    r"(?i)(?<![a-z0-9])(?:(?<!git )status|wait|poll|watch|tail|(?<!git )logs?|output"
    r"|curl|wget|ping|nc"
    r"|ps|pgrep|jobs|lsof|health|ready|isready|gh|glab|kubectl|docker|systemctl|aws|gcloud|az"
    r"|screenshot|snapshot|click|press|scroll|test -[defs])(?![a-z0-9])"
)


def note_step(
    project: Project, session: Session, event: Event, readings: list[Reading]
) -> list[Finding]:
    notes = session.guard_notes
    findings = []
    for reading in readings:
        call = reading.call
        signature = files.digest(call.request + call.result)
        # A command that is itself being repeated is not the change that it is waiting for.
        repeated = call.kind != "edit" and signature in notes.recent_calls
        waits = call.kind == "wait" or "sleep" in call.command
        if waits or (reading.may_change_files and not repeated):
            notes.something_changed()
        if not event.subagent:
            notes.called(signature)
            if notes.recent_calls.count(signature) == 3:
                findings += _unless_polling(project, session, call, signature)
    return findings


def _unless_polling(
    project: Project, session: Session, call: Call, signature: str
) -> list[Finding]:
    import re

    from memory_harness.memory.progress.summary import Progress

    # Of a path, only the ending says that it is a log: the folders could be called anything.
    subject = call.command or (
        call.paths[0].rpartition(".")[2] if call.paths else call.request.partition(" ")[0]
    )
    if re.search(_POLLING, subject.replace(project.root, "")) or messages.TAG in call.result:
        return []
    words = guard_messages.loop(display.clip(Progress(project).next, 300))
    named = display.clip(call.request, 100) if session.keeps_words(project.config) else call.kind
    return [Finding("loop", f"{named} {signature}", words)]
