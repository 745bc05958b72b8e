"""Updating parts of a progress file while keeping the rest as it was written."""

from __future__ import annotations

import datetime
import re

from memory_harness.memory import markdown
from memory_harness.memory.markdown import Unit
from memory_harness.memory.outline import Group, Outline

HEADINGS = {
    "goal": "Goal",
    "done": "State",
    "constraints": "Constraints",
    "blockers": "Blockers",
    "next": "Next step",
}
_NOTHING = ("none", "无", "")


def _as_text(value: str) -> str:
    """A value must not open a section or a comment of its own."""
    lines = (
        re.sub(r"^(?=#+\s|##|#[^\x00-\x7f]|```|~~~)", r"\\", line.strip())
        for line in value.splitlines()
    )
    return "\n  ".join(filter(None, lines)).replace("<!--", "<! --")


def as_item(value: str) -> str:
    return f"- {_as_text(value)}"


def without(content: str, item: str) -> str:
    """Less that item of the state, unless someone has since written something under it."""
    groups = (group for group in Outline(content).groups if group.role == "done")
    unit = next((u for group in groups for u in group.units[1:] if u.text == item), None)
    lines = content.split("\n")
    if unit is None or "\n".join(lines[unit.start : unit.end]) != item:
        return content
    return "\n".join(lines[: unit.start] + lines[unit.end :])


def update(content: str, role: str, values: list[str]) -> str:
    """Replace the goal or next step, or add to another section. "none" clears the blockers."""
    replaces = role in ("goal", "next")
    new = list(dict.fromkeys(map(_as_text if replaces else as_item, values)))
    if role == "blockers" and values[0].strip().lower() in _NOTHING:
        replaces, new = True, new[1:] or ["None."]
    outline, lines = Outline(content), content.rstrip("\n").split("\n")
    # Only a section named for just this is changed. A log's entries are history.
    groups = outline.live(role) + [group for group in outline.groups if group.role == role]
    group = next((g for g in groups if g.exact and not g.key and g.head.kind != "row"), None)
    if group and not replaces:  # A command that is run again adds nothing twice.
        there = f"\n{group.text}\n"
        new = [item for item in new if f"\n{item}\n" not in there]
    if not new:
        return content
    if group:
        _change(lines, group, new, replaces or group.text.lower().strip("-.。 ") in _NOTHING)
    elif role not in ("goal", "constraints") and any(
        group.key[:1].isdigit() for group in outline.groups if group.role == "next"
    ):
        _log(lines, outline, f"- {HEADINGS[role]}: {_joined(new)}")
    else:
        lines += ["", f"## {HEADINGS[role]}", "", *new]
    return "\n".join(lines).strip("\n") + "\n"


def _joined(new: list[str]) -> str:
    return "; ".join(line.removeprefix("- ") for line in new)


def _log(lines: list[str], outline: Outline, line: str) -> None:
    """A standing section would outrank every later entry, so a log gets an entry."""
    dated = outline.entries()
    heading = f"{'#' * (dated[0].level if dated else 2)} {datetime.date.today()}"
    newest = dated[:1] if outline.direction < 0 else dated[-1:]
    if newest and newest[0].lines[0] == heading:
        same = [u for u in outline.all if newest[0] in u.parents]
        old = [
            u for u in same if u.lines[0].startswith("- Next step: ") and line.startswith("- Next")
        ]
        start, end = (old[0].start, old[0].end) if old else ([*newest, *same][-1].end,) * 2
        lines[start:end] = [line]
    elif dated and outline.direction < 0:
        lines[dated[0].start : dated[0].start] = [heading, line, ""]
    else:
        lines += ["", heading, line]


def _change(lines: list[str], group: Group, new: list[str], replaces: bool) -> None:
    head, body = group.head, _own_text(lines, group)
    end = body[-1].end if body else head.end
    if not replaces:
        lines[end:end] = [f"  {line}" for line in new] if head.kind == "item" else new
    elif head.kind == "heading" and not all(markdown.label(head.title)):
        gap = [""] if end < len(lines) and lines[end].strip() else []
        lines[head.end : end] = ["", *new, *gap]
    else:
        value = markdown.label(head.title or head.lines[0])[1]
        first = lines[head.start].rstrip().removesuffix(value).rstrip()
        lines[head.start : head.end if head.title else end] = [f"{first} {_joined(new)}"]


def _own_text(lines: list[str], group: Group) -> list[Unit]:
    """It ends at a subsection, a rule, or a paragraph that is labelled or follows a list."""
    body: list[Unit] = []
    for unit in group.units[1:]:
        gap = lines[(body or [group.head])[-1].end : unit.start]
        ruled = any(line.strip()[:3] in ("---", "***", "___") for line in gap)
        paragraph = body and gap and unit.kind == "text"
        apart = paragraph and (markdown.label(unit.lines[0])[0] or body[-1].kind == "item")
        if unit.kind == "heading" or ruled or apart:
            break
        body.append(unit)
    return body
