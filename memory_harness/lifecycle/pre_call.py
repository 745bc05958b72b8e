"""Before a call that is no edit: the rules. Only a call that meets one touches the session."""

from __future__ import annotations

from memory_harness.enforcing import calls
from memory_harness.rules import book, cues

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.enforcing.hit import Hit
    from memory_harness.events import Event, Reply
    from memory_harness.project.project import Project
    from memory_harness.work.tracker import Tracker


def hits(event: Event, project: Project) -> list[Hit]:
    current = book.load(project)
    cues.renew(project, current)
    found = []
    for call in event.calls:
        if call.kind != "edit" and current.with_triggers:
            found += calls.hits(project, event, current.with_triggers, call)
    return found


def handle(event: Event, project: Project, tracker: Tracker, reply: Reply) -> None:
    from memory_harness.enforcing import verdicts

    verdicts.on_call(project, tracker, event, hits(event, project), reply)
