"""The order in which decisions claim room: whole and newest first, older ones by title."""

from __future__ import annotations

from memory_harness.memory.decisions import cache as decided
from memory_harness.memory.extracts import Extract
from memory_harness.messages import fault_messages
from memory_harness.system import deadline

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memory_harness.memory.markdown.pieces import Block
    from memory_harness.project.project import Project

_NEWEST = 5
_FIRST_PROSE = 8  # Prose between the entries may bind as much as they do.
_TITLES = 40
_FILE = 10**7  # Keeps the files' pieces apart.
_SECONDS = 8.0  # The costliest parse by far, which must leave time to give the goal.


def of(project: Project) -> Extract:
    def read() -> dict[str, Any]:
        sources = project.locations.current_decisions()
        return project.store.cached("decisions", sources, lambda: _ordered(project))

    left_out: dict[str, Any] = {"blocks": [], "total": 1, "problem": ""}
    known = deadline.limited(fault_messages.READING, read, left_out, _SECONDS)
    return Extract(project.locations.decisions_name(), **known)


def _ordered(project: Project) -> dict[str, Any]:
    replaced = decided.replaced(project)
    sources = project.locations.current_decisions()
    held = {file.name: decided.contents(project, file, replaced) for file in sources}
    places = {name: number * _FILE for number, name in enumerate(held)}

    def placed(name: str, block: Block) -> Block:
        return [(places[name] + n, "\n" * (not n) + piece) for n, piece in block]

    found = decided.by_date(contents.entries for contents in held.values())
    # What has been replaced is left out. It would only cost tokens.
    live = [entry for entry in reversed(found) if entry.status != "superseded"]
    live.sort(key=lambda entry: (bool(entry.status), not entry.pinned))
    shown = [entry for entry in live if entry.blocks][: decided.MOST_SHOWN]
    brief, core, whole = ([placed(e.path, e.blocks[size]) for e in shown] for size in range(3))
    prose = [placed(name, block) for name in held for block in held[name].prose_blocks]
    blocks = core[:_NEWEST] + prose[:_FIRST_PROSE] + brief[:_TITLES] + core[_NEWEST:]
    blocks += prose[_FIRST_PROSE:] + [b for b, c in zip(whole, core, strict=True) if b != c]
    unlisted = len(live) - len(shown) + sum(contents.more_prose for contents in held.values())
    return {
        "blocks": blocks,
        "without": len(found) - len(live),
        "total": len({number for block in blocks for number, _ in block}) + unlisted,
        "problem": max((contents.problem for contents in held.values()), default=""),
    }
