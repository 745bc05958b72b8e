"""Refusing an edit of a frozen file. `frozen_changes` finds what a command did to one."""

from __future__ import annotations

from memory_harness.events import Finding
from memory_harness.memory.freeze import FreezeList

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event
    from memory_harness.project.project import Project


def refuse_call(project: Project, event: Event) -> list[Finding]:
    paths = event.to_write
    if not paths:
        return []
    frozen = FreezeList(project)
    for path in paths:
        if item := frozen.item_for(path):
            from memory_harness.messages import guard_messages
            from memory_harness.rules import hits, reading

            hits.add(project, [reading.id_of_words(item)])
            shown = project.locations.relative(path) or path
            return [Finding("frozen", shown, guard_messages.frozen(shown, item))]
    return []
