"""Writing the next record in a folder of Nygard or MADR records, in the style of its last."""

from __future__ import annotations

import re

from memory_harness.memory import markdown
from memory_harness.memory.decisions import read as decisions
from memory_harness.memory.markdown import given
from memory_harness.project import inventory
from memory_harness.project.file import File
from memory_harness.project.locations import Locations, record_number
from memory_harness.text import words

_NYGARD = "Date: {date}\n\n## Status\n\nAccepted\n\n## Context\n\n{why}\n\n## Decision\n\n{title}\n"
_MADR = (
    "## Context and Problem Statement\n\n{why}\n\n## Considered Options\n\n{options}\n\n"
    "## Decision Outcome\n\n{outcome}\n"
)


def next_record(
    locations: Locations, title: str, fields: list[tuple[str, str]], date: str
) -> tuple[File, str]:
    """The next record's file and text."""
    earlier = inventory.records(locations)
    last_name = earlier[-1].name.rpartition("/")[2] if earlier else "0000-a.md"
    model = earlier[-1].read() if earlier else "# 0. A"
    if day := decisions.day_of(f"/{last_name}"):
        last_number = day
        number = date if "-" in day else date.replace("-", "")
        numbering = ""
    else:
        last_number = record_number(last_name)
        number = str(int(last_number) + 1).zfill(len(last_number))
        numbering = _numbering(model, int(last_number))
    prefix, _, after = last_name.partition(last_number)
    gap = "_" if after.startswith("_") else "-"
    slug = gap.join(words.runs(title.lower()))[:60].strip(gap) or "decision"
    stem = f"{locations.records_folder}/{prefix}{number}{gap}{slug}"
    while locations.named(f"{stem}.md").stamp():
        stem += f"{gap}again"
    heading = given.shielded(f"# {numbering}{title}")
    return locations.named(f"{stem}.md"), _text(model, heading, title, fields, date)


def _numbering(model: str, last_number: int) -> str:
    """The next number, as the model's heading writes its own. Empty if that has none."""
    numbered = rf"(?im)^# ((?:adr[- ]?)?)(0*{last_number})( [-–—:|] |[.:)]? |[-–—：])"
    match = re.search(numbered, model)
    if not match:
        return ""
    prefix, digits, separator = match.groups()
    return prefix + str(last_number + 1).zfill(len(digits)) + separator


def _text(model: str, heading: str, title: str, fields: list[tuple[str, str]], date: str) -> str:
    """A MADR record if the model is one, and else a Nygard record."""
    opening = f"{heading}\n\n"
    why = _as_paragraph(dict(fields).get("Why", ""))
    rest = [(name, value) for name, value in fields if name != "Why"]
    if re.search(r"(?im)^#+ (?:decision outcome|considered options)", model):
        options = [title, *(value for name, value in rest if name == "Rejected")]
        rest = [(name, value) for name, value in rest if name != "Rejected"]
        if model.startswith("---"):
            opening = f"---\nstatus: accepted\ndate: {date}\n---\n\n{opening}"
        else:
            opening += f"* Status: accepted\n* Date: {date}\n\n"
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
    return opening + body


def _as_paragraph(text: str) -> str:
    return given.shielded(markdown.escaped(text))
