"""The order in which decisions claim room: whole and newest first, older ones by title."""

from __future__ import annotations

from typing import Any

from memory_harness.memory.blocks import Block
from memory_harness.memory.decisions import cache as decided
from memory_harness.memory.decisions.facts import MOST_SHOWN, by_date
from memory_harness.memory.extracts import Extract
from memory_harness.messages import fault_messages
from memory_harness.project import inventory
from memory_harness.project.project import Project
from memory_harness.system import deadline

_NEWEST = 5
_FIRST_PROSE = 8  # Prose between the entries may bind as much as they do.
_TITLES = 40
_PIECES_PER_FILE = 10**7  # Each file gets so many numbers, so that no two pieces share one.
_SECONDS = 8.0  # This is the costliest parse by far, and must leave time to give the goal.


def for_bundle(project: Project) -> Extract:
    def read() -> dict[str, Any]:
        sources = inventory.current_decisions(project.locations)
        return project.store.cached("decisions", sources, lambda: _ordered(project))

    left_out: dict[str, Any] = {"blocks": [], "total": 1, "problem": ""}
    known = deadline.limited(fault_messages.READING, read, left_out, _SECONDS)
    return Extract(inventory.decisions_name(project.locations), **known)


def _ordered(project: Project) -> dict[str, Any]:
    replaced = decided.replaced(project)
    sources = inventory.current_decisions(project.locations)
    by_file = {file.name: decided.contents(project, file, replaced) for file in sources}
    offsets = {name: number * _PIECES_PER_FILE for number, name in enumerate(by_file)}

    every = by_date(contents.entries for contents in by_file.values())
    # What has been replaced is left out. It would only cost tokens.
    live = [decision for decision in reversed(every) if decision.status != "superseded"]
    live.sort(key=lambda decision: (bool(decision.status), not decision.pinned))
    shown = [decision for decision in live if decision.blocks][:MOST_SHOWN]

    titles, cores, wholes = [], [], []
    for decision in shown:
        title, core, whole = (_moved(block, offsets[decision.path]) for block in decision.blocks)
        titles.append(title)
        cores.append(core)
        if whole != core:
            wholes.append(whole)
    prose = []
    for name, contents in by_file.items():
        prose += [_moved(block, offsets[name]) for block in contents.prose_blocks]
    blocks = [
        *cores[:_NEWEST],
        *prose[:_FIRST_PROSE],
        *titles[:_TITLES],
        *cores[_NEWEST:],
        *prose[_FIRST_PROSE:],
        *wholes,
    ]
    unlisted = len(live) - len(shown) + sum(contents.more_prose for contents in by_file.values())
    return {
        "blocks": blocks,
        "without": len(every) - len(live),
        "total": len({number for block in blocks for number, _ in block}) + unlisted,
        "problem": max((contents.problem for contents in by_file.values()), default=""),
    }


def _moved(block: Block, offset: int) -> Block:
    """The block among those of all files. A file's first piece gets a blank line before it."""
    return [(offset + number, text if number else f"\n{text}") for number, text in block]
