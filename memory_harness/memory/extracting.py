"""Cutting the text of a memory file into the blocks that `extracts` caches."""

from __future__ import annotations

from typing import Any

from memory_harness.memory import markdown
from memory_harness.memory.blocks import MOST_CHARACTERS
from memory_harness.memory.markdown.pieces import Pieces
from memory_harness.memory.progress import roles
from memory_harness.memory.progress.outline import Outline, units_in_turn

_MOST_LEARNED = 2_000  # The rest is for recall to find.
_MOST_OF_NEXT_STEP = 600


def _from_top(content: str) -> dict[str, Any]:
    units = markdown.unless_blank(markdown.parse(content))
    steps = []
    # An outline is costly, so it is made only if a heading names a next step.
    if any(roles.role_of(unit.title) == "next" for unit in units if unit.title):
        outline = Outline(content)
        units = outline.units
        steps = units_in_turn(outline.live("next"))
    pieces = Pieces(units)
    return {
        "blocks": pieces.apart(units, MOST_CHARACTERS),
        "total": pieces.total,
        "next_step": pieces.apart(steps, _MOST_OF_NEXT_STEP),
    }


def _from_newest(content: str) -> dict[str, Any]:
    outline = Outline(content)
    pieces = Pieces(outline.units)
    return {"blocks": pieces.apart(outline.newest_first(), _MOST_LEARNED), "total": pieces.total}


def cut(texts: list[str], *, from_newest: bool) -> dict[str, Any]:
    """The fields of an `Extract`. Several texts are cut as one file, under the first's title."""
    first, *others = [text for text in texts if text.strip()] or [""]
    content = "\n".join([first, *map(markdown.without_title, others)])
    return _from_newest(content) if from_newest else _from_top(content)
