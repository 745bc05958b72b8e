"""The section of a progress file that keeps the places which its Goal and Next step do not."""

from __future__ import annotations

import re

from memory_harness.memory import markdown
from memory_harness.memory.markdown import Unit, given
from memory_harness.memory.progress.outline import Group, Outline
from memory_harness.memory.progress.place import CLEARED, Place

HEADING = "Other open goals"
_GOAL = re.compile(r"[-*+]\s+Goal: ?")
# A text's own lines are indented further, so that none of them can pass for this label.
_NEXT = re.compile(r"(?m)^ {0,3}(?:[-*+] )?Next step: ?")
_MARGIN = "    "


def read(outline: Outline) -> list[Place]:
    places = (_place_in(unit) for group in _sections(outline) for unit in _entries(group))
    return list(dict.fromkeys(filter(any, places)))


def _sections(outline: Outline) -> list[Group]:
    return [group for group in outline.groups if group.role == "others" and group.head.title]


def _entries(section: Group) -> list[Unit]:
    return [unit for unit in section.own_units if _GOAL.match(unit.text)]


def _place_in(entry: Unit) -> Place:
    goal, *steps = _NEXT.split(_GOAL.sub("", entry.text, count=1), maxsplit=1)
    return Place.of(_unindented(goal), _unindented("".join(steps)))


def _unindented(text: str) -> str:
    return markdown.unescaped(re.sub(r"\n {1,4}", "\n", text).strip())


def with_places(content: str, places: list[Place]) -> str:
    """The file with just these places in the section. Whatever else stands there stays."""
    outline = Outline(content)
    if read(outline) == places:
        return content
    sections = _sections(outline)
    entries = [line for place in places for line in _entry(place)]
    lines = content.rstrip("\n").split("\n")
    if not sections:
        lines += ["", outline.heading_at_end(HEADING), "", *entries]
    for section in reversed(sections):
        _replace_entries(lines, section, entries if section is sections[0] else [])
    changed = "\n".join(lines).strip("\n") + "\n"
    if len(read(Outline(changed))) != len(places):
        raise given.would_be_misread("Another session's goal", "the progress file")
    return changed


def _replace_entries(lines: list[str], section: Group, entries: list[str]) -> None:
    head = section.head
    old = _entries(section)
    for unit in reversed(old):
        del lines[unit.start : unit.end]
    if old:
        lines[old[0].start : old[0].start] = entries
    elif entries:
        lines[head.end : head.end] = ["", *entries]
    if not entries and len(section.units) == 1 + len(old):
        end = head.end
        while end < len(lines) and not lines[end].strip():
            end += 1
        del lines[head.start : end]


def _entry(place: Place) -> list[str]:
    first, *rest = _labelled("- Goal:", place.goal)
    if markdown.date_in(first) and not first.endswith(markdown.VERBATIM):
        first = given.verbatim(first)  # It would open an entry of a log.
    return [first, *rest, *_labelled("  Next step:", place.next)]


def _labelled(label: str, text: str) -> list[str]:
    first, *rest = markdown.escaped("\n".join(given.lines_of(text or CLEARED))).split("\n")
    return list(map(given.shielded, [f"{label} {first}", *(_MARGIN + line for line in rest)]))
