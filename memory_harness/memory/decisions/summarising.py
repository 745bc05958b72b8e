"""Reading a file of decisions into the values that `cache` keeps."""

from __future__ import annotations

from typing import Any

from memory_harness.errors import Fault
from memory_harness.memory import markdown
from memory_harness.memory.blocks import MOST_CHARACTERS
from memory_harness.memory.decisions import read as decisions
from memory_harness.memory.decisions.facts import MOST_SHOWN
from memory_harness.memory.decisions.read import Decision
from memory_harness.memory.markdown.pieces import Pieces
from memory_harness.project.file import File
from memory_harness.text import display

_LONGEST = 1_500  # Of a longer decision, only the fields that matter most are quoted.


def summarise(file: File) -> dict[str, Any]:
    try:
        content = file.read()
        problem = ""
    except Fault as fault:
        content = ""
        problem = str(fault)
    every_unit = markdown.parse(content)
    found = decisions.parse_units(every_unit, content, file.name, (), file.record)
    taken = {unit for decision in found for unit in decision.units}
    headings = {parent for unit in taken for parent in unit.parents}
    wanted = taken | headings | set(markdown.with_content(every_unit))
    units = [unit for unit in every_unit if unit in wanted]
    pieces = Pieces(units)
    live = [decision for decision in found if decision.status != "superseded"]
    shown = {*live[-2 * MOST_SHOWN :], *(decision for decision in live if decision.pinned)}
    prose_blocks = pieces.apart([unit for unit in units if unit not in taken], MOST_CHARACTERS)
    return {
        "entries": [_facts(decision, pieces, is_shown=decision in shown) for decision in found],
        "prose": decisions.prose_between(content, found),
        "prose_blocks": prose_blocks,
        "more_prose": sum(len(block[-1][1]) for block in prose_blocks) > MOST_CHARACTERS,
        "replaced": sorted(decisions.replaced_by(found)),
        "problem": problem,
    }


def _facts(decision: Decision, pieces: Pieces, *, is_shown: bool) -> dict[str, Any]:
    """The fields of its `DecisionFacts` that are not empty."""
    facts: dict[str, Any] = {
        "id": decision.id,
        "title": decision.title,
        "date": decision.date,
        "text": decision.text,
        "status": decision.status,
        "start": decision.start,
        "end": decision.end,
        "pinned": decision.pinned,
        "fields": decision.fields,
        "rejected": decision.rejected,
    }
    core = decision.core(_LONGEST)
    if core != decision.units or decision.units[0].kind == "row":
        facts["gist"] = display.clip("".join(text for _, text in pieces.together(core)), _LONGEST)
    if is_shown:
        sizes = (decision.core(0), core, decision.units)
        facts["blocks"] = [pieces.together(units) for units in sizes]
    return {name: value for name, value in facts.items() if value}
