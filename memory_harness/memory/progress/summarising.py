"""Reading a progress file into the values that `summary.Progress` caches."""

from __future__ import annotations

import re
from typing import Any

from memory_harness.errors import Fault
from memory_harness.memory import markdown
from memory_harness.memory.blocks import MOST_CHARACTERS
from memory_harness.memory.markdown.pieces import Pieces
from memory_harness.memory.progress import other_goals
from memory_harness.memory.progress.outline import Outline, units_in_turn
from memory_harness.memory.progress.place import FINISHED
from memory_harness.project.file import File
from memory_harness.system import files
from memory_harness.text import decoding

_ESSENTIAL_CHARACTERS = 1_500

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATES = (
    r"(?<!\d)(?:(?:19|20)\d\d\s?[-/.年년]\s?\d\d?\s?[-/.月월]\s?\d\d?[日일t]?"
    r"|\d\d?[-/.]\d\d?[-/.](?:19|20)\d\d"
    r"|\d\d?:\d\d(?::\d\d(?:\.\d+)?)?\s?(?:[ap]m|z|utc|[+-]\d\d:?\d\d)?"
    rf"|\d\d? {_MONTH},? \d{{4}})|\b{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}"
    r"|\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b,?"
)
_STAMP_LINE = (
    r"(?m)^[\W_]{0,9}(?:(?:last )?updated?(?: at| on)?|date|(?:最后)?更新(?:时间)?)[\W_]{0,12}$"
)


def summarise(file: File) -> dict[str, Any]:
    try:
        content = file.read()
        problem = decoding.conflict(content, file.name)
    except Fault as fault:
        content = ""
        problem = str(fault)
    outline = Outline(content)
    pieces = Pieces(outline.units)
    next_step, next_units = outline.next_step()
    blockers = outline.live("blockers")
    constraints = outline.live("constraints")
    essentials = [next_units, *map(units_in_turn, (outline.live("goal"), blockers, constraints))]
    finished = outline.goal() == FINISHED
    place = outline.place()
    return {
        "problem": problem,
        "digest": "" if problem else digest_of_substance(outline),
        "goal": "" if finished else outline.goal()[:_ESSENTIAL_CHARACTERS],
        "next": (place.next if finished else next_step)[:_ESSENTIAL_CHARACTERS],
        "finished": finished,
        "places": [list(one) for one in (place, *other_goals.read(outline))],
        "blockers": "\n".join(group.text for group in blockers)[:_ESSENTIAL_CHARACTERS],
        "constraints": "\n".join(group.text for group in constraints)[:_ESSENTIAL_CHARACTERS],
        "uncommitted": outline.uncommitted_entries(),
        "essentials": [pieces.apart(units, _ESSENTIAL_CHARACTERS) for units in essentials],
        "rest": pieces.apart(outline.newest_first(), MOST_CHARACTERS),
        "pieces": pieces.total,
    }


def digest_of_substance(outline: Outline) -> str:
    """A new date, case or spacing does not change it. It is empty if the file says nothing."""
    text = "\n".join(unit.text for unit in markdown.with_content(outline.all)).lower()
    undated = re.sub(_STAMP_LINE, "", re.sub(_DATES, "", text))
    substance = "".join(undated.split())
    return files.digest(substance) if substance else ""
