"""Before a call that is no edit: the rules. Only a call that meets one touches the session."""

from __future__ import annotations

from memory_harness import preload
from memory_harness.enforcing import calls
from memory_harness.rules import book, cues

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event, Reply
    from memory_harness.project.project import Project
    from memory_harness.work.tracker import Tracker


def calls_that_meet_rules(event: Event, project: Project) -> list[calls.Checked]:
    current = book.load(project)
    cues.renew(project, current.cues, current.sources)
    if not current.with_triggers or any(call.kind == "edit" for call in event.calls):
        return []
    return calls.of_event(project, event, current.with_triggers)


def handle(event: Event, project: Project, tracker: Tracker, reply: Reply) -> None:
    preload.group("verdict", "enforcing.verdicts", "hosts.replies")
    from memory_harness.enforcing import verdicts

    for found in calls_that_meet_rules(event, project):
        verdicts.on_call(project, tracker, event, found, reply)
