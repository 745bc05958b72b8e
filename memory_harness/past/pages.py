"""Cutting a long text into pages by date, so that no host cuts it instead.

A page begins at a time, and so many characters into what was said in that second. Whatever is
said while someone reads comes later, and so moves no page.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

UNDATED = ""  # It sorts before every time.
_UNDATED_AS_TYPED = "start"
# Some hosts count lines too, so even an empty one takes this much of a page.
_LEAST_LINE = 40


class Place(NamedTuple):
    time: str = UNDATED
    offset: int = 0

    def as_typed(self) -> str:
        return f"{self.time or _UNDATED_AS_TYPED}+{self.offset}"


def place(typed: str) -> Place:
    match = re.fullmatch(r"(start|\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ)\+(\d{1,12})", typed, re.ASCII)
    if not match:
        raise ValueError(f"{typed!r} is no place in the history. Copy it from the end of a page.")
    return Place(UNDATED if match[1] == _UNDATED_AS_TYPED else match[1], int(match[2]))


class Passage(NamedTuple):
    time: str
    heading: str  # It is printed where it changes, and at the top of a page.
    label: str
    mark: str  # What each line of the text begins with.
    text: str


class Page(NamedTuple):
    lines: list[str]
    following: Place | None


def _size(lines: list[str]) -> int:
    return sum(max(len(line.encode("utf-8", "replace")) + 1, _LEAST_LINE) for line in lines)


def _marked(mark: str, content: str) -> list[str]:
    return [f"{mark}{line}" for line in content.split("\n")]


def _length_that_fits(mark: str, content: str, room: int) -> int:
    """Up to the end of a line or a word, if that wastes little. It is never 0."""
    length = min(len(content), max(room, 1))
    while length > 1 and _size(_marked(mark, content[:length])) > room:
        length = length * 9 // 10
    gaps = (content.rfind(gap, length // 2, length) + 1 for gap in ("\n", " "))
    return next(filter(None, gaps), length)


def page(passages: Iterable[Passage], start: Place, room: int | None) -> Page:
    """`passages` are oldest first. `room` is in bytes, or None for no limit."""
    lines: list[str] = []
    heading = ""
    reached = Place()
    for passage in passages:
        content = passage.text
        begins = reached if passage.time == reached.time else Place(passage.time)
        reached = Place(passage.time, begins.offset + len(content) + 1)  # An empty text counts too.
        if reached <= start:
            continue
        shown = max(start.offset - begins.offset, 0) if passage.time == start.time else 0
        content = content[shown:]
        opening = ["", passage.heading] if passage.heading != heading else []
        opening.append(f"{passage.label} (continued)" if shown else passage.label)
        block = opening + (_marked(passage.mark, content) if content else [])
        if room is not None:
            if _size(block) > room:
                if lines:
                    return Page(lines, begins)
                length = _length_that_fits(passage.mark, content, room - _size(opening))
                part = _marked(passage.mark, content[:length].removesuffix("\n"))
                return Page(opening + part, Place(passage.time, begins.offset + shown + length))
            room -= _size(block)
        lines += block
        heading = passage.heading
    return Page(lines, None)
