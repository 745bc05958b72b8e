"""Writing the next record in a folder of Nygard or MADR records, in the style of its last."""

from __future__ import annotations

import re

from memory_harness.memory import markdown
from memory_harness.memory.decisions import read as decisions
from memory_harness.memory.markdown import given, words
from memory_harness.project.file import File
from memory_harness.project.locations import Locations, record_number

_NYGARD = "Date: {date}\n\n## Status\n\nAccepted\n\n## Context\n\n{why}\n\n## Decision\n\n{title}\n"
_MADR = (
    "## Context and Problem Statement\n\n{why}\n\n## Considered Options\n\n{options}\n\n"
    "## Decision Outcome\n\n{outcome}\n"
)


def following(
    locations: Locations, title: str, fields: list[tuple[str, str]], date: str
) -> tuple[File, str]:
    """The next record's file and text."""
    earlier = locations.records()
    last = earlier[-1].name.rpartition("/")[2] if earlier else "0000-a.md"
    model, digits = earlier[-1].read() if earlier else "# 0. A", record_number(last)
    day = decisions.day_of(f"/{last}")
    today = date if "-" in day else date.replace("-", "")
    number = today if day else f"{int(digits) + 1:0{len(digits)}}"
    before, _, after = last.partition(day or digits)
    gap = "_" if after.startswith("_") else "-"
    slug = gap.join(words.runs(title.lower()))[:60].strip(gap) or "decision"
    stem = f"{locations.records_folder}/{before}{number}{gap}{slug}"
    while (file := locations.named(f"{stem}.md")).stamp():
        stem += f"{gap}again"

    numbered = rf"(?im)^# ((?:adr[- ]?)?)(0*{int(digits)})( [-–—:|] |[.:)]? |[-–—：])"
    numbering = not day and re.search(numbered, model)
    own = f"{numbering[1]}{int(number):0{len(numbering[2])}}{numbering[3]}" if numbering else ""
    heading = given.shielded(f"# {own}{title}") + "\n\n"
    why = _as_paragraph(dict(fields).get("Why", ""))
    rest = [(name, value) for name, value in fields if name != "Why"]
    if re.search(r"(?im)^#+ (?:decision outcome|considered options)", model):
        options = [title, *(value for name, value in rest if name == "Rejected")]
        rest = [(name, value) for name, value in rest if name != "Rejected"]
        if model.startswith("---"):
            heading = f"---\nstatus: accepted\ndate: {date}\n---\n\n{heading}"
        else:
            heading += f"* Status: accepted\n* Date: {date}\n\n"
        body = _MADR.format(
            why=why,
            options="\n".join(f"* {_as_paragraph(option)}" for option in options),
            outcome=given.shielded(f'Chosen option: "{title}".'),
        )
    else:
        body = _NYGARD.format(date=date, why=why, title=_as_paragraph(title))
    if rest:
        listed = "\n".join(given.shielded(f"- {name}: {value}") for name, value in rest)
        body += f"\n## Consequences\n\n{listed}\n"
    return file, heading + body


def _as_paragraph(text: str) -> str:
    return given.shielded(markdown.escaped(text))
