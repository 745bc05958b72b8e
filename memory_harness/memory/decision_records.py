"""Writing the next record in a folder of Nygard or MADR records, in the style of its last."""

from __future__ import annotations

import re

from memory_harness.memory import decisions, fields, words
from memory_harness.memory.decisions import Decision
from memory_harness.project.locations import Locations, record_number

_NYGARD = "Date: {date}\n\n## Status\n\nAccepted\n\n## Context\n\n{why}\n\n## Decision\n\n{title}\n"
_MADR = (
    "## Context and Problem Statement\n\n{why}\n\n## Considered Options\n\n{options}\n\n"
    '## Decision Outcome\n\nChosen option: "{title}".\n'
)


def add(
    locations: Locations, title: str, given: list[tuple[str, str]], date: str
) -> tuple[str, str]:
    """Returns the new record's id and file name."""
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

    numbering = not day and re.search(rf"(?im)^# ((?:adr[- ]?)?)(0*{int(digits)})(\W+)", model)
    own = f"{numbering[1]}{int(number):0{len(numbering[2])}}{numbering[3]}" if numbering else ""
    heading, why = f"# {own}{title}\n\n", _as_paragraph(dict(given).get("Why", ""))
    rest = [(name, value) for name, value in given if name != "Why"]
    if re.search(r"(?im)^#+ (?:decision outcome|considered options)", model):
        options = [title, *(value for name, value in rest if name == "Rejected")]
        rest = [(name, value) for name, value in rest if name != "Rejected"]
        if model.startswith("---"):
            heading = f"---\nstatus: accepted\ndate: {date}\n---\n\n{heading}"
        else:
            heading += f"* Status: accepted\n* Date: {date}\n\n"
        body = _MADR.format(why=why, title=title, options="\n".join(f"* {o}" for o in options))
    else:
        body = _NYGARD.format(date=date, why=why, title=_as_paragraph(title))
    listed = "".join(f"- {name}: {value}\n" for name, value in rest)
    file.write(heading + body + f"\n## Consequences\n\n{listed}" * bool(listed))
    return decisions.parse(file.read(), file.name, (), file.record)[0].id, file.name


def _as_paragraph(text: str) -> str:
    """It must not open a section or a code block."""
    return "\\" * text.startswith(("#", "```", "~~~", "---", "===")) + text


def marked(content: str, old: Decision, new_id: str) -> str:
    """With the record's status changed where it stands, as its readers look there."""
    lines, mark = content.split("\n"), f"Superseded by {new_id}"
    for unit, said in reversed(old.stated):
        found = fields.status_word(said)
        word = said[found.start(found.lastgroup or 0) : found.end()] if found else "\n"
        before, there, after = lines[unit.start].rpartition(word)
        if there:
            # "Accepted on condition that" says more than its first word, so that stays.
            goes_on = after.strip()[:1].isalnum()
            lines[unit.start] = before + mark + f", formerly {word}" * goes_on + after
            return "\n".join(lines)
    lines[old.head.end : old.head.end] = ["", f"Superseded by: {new_id}"]
    return "\n".join(lines)
