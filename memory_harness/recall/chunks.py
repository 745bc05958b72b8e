"""Cutting the memory into chunks of about 800 characters, at entries and paragraphs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memory_harness.errors import Fault
from memory_harness.memory import markdown
from memory_harness.memory.decisions.cache import Contents
from memory_harness.memory.markdown import Unit

SIZE = 800
REACH = 2  # How many paragraphs away a neighbour may be.
_SHORTEST_PARAGRAPH = 60  # A shorter one, such as "Run this:", goes with the next.
# Not compiled here: each prompt imports this module, and only a changed file is cut.
_KEYWORDS = r"(?im)^\W{0,8}keywords\**:(.{1,500})| \(keywords: (.{1,500})\)$"

# A chunk's standing. Of results that match well, the lower comes first.
IN_FORCE = 0
USERS_WORDS = 1
HISTORY = 2


class Chunk(NamedTuple):
    path: str
    line: int
    text: str
    head: str = ""  # What it is about, which counts for more; then rejected options, one a line.
    offer: str = ""  # How it is put to the model unasked; empty if it never is.
    keywords: str = ""  # What its writer expects it to be searched by, between commas.
    place: int | None = None  # In a note, where it stands among the paragraphs.
    standing: int = IN_FORCE
    date: str = ""  # A day, or a `display.timestamp`. Empty if it has neither.
    label: str = ""  # Our words, shown before the text. They are not searched.
    command: str = ""  # What shows it, if `path` is no file that a person would read.
    heading: str = ""  # In a list, the one above it. The index does not keep it.


def _keywords(content: str) -> str:
    match = re.search(_KEYWORDS, content)
    if match is None:
        return ""
    listed = re.split("[,，、;；]", match[1] or match[2])
    return ",".join(dict.fromkeys(word.strip() for word in listed))


def without_keywords(content: str) -> str:
    return re.sub(_KEYWORDS, "", content)


def pieces(content: str) -> Iterator[tuple[int, str]]:
    """Text in pieces of about SIZE characters, each with its offset in lines."""
    offset = 0
    start = 0
    while len(content) - start > SIZE * 5 // 4:
        end = _end_of_piece(content, start)
        yield offset, content[start:end].strip()
        offset += content.count("\n", start, end)
        start = end
    yield offset, content[start:].strip()


def _end_of_piece(content: str, start: int) -> int:
    for mark in ("\n", ". ", "。", " "):
        at = content.rfind(mark, start + SIZE // 2, start + SIZE)
        if at >= 0:
            return at + 1
    return start + SIZE


def of_decisions(name: str, contents: Contents) -> Iterator[Chunk]:
    if contents.problem:
        raise Fault(contents.problem)
    for decision in contents.entries:
        head = "\n".join([decision.title[:200], *decision.rejected])
        # Only a decision that is not in force has a status. It is found, but never offered.
        whole = Chunk(name, 0, "", head, keywords=_keywords(decision.text), date=decision.date)
        if decision.status:
            whole = whole._replace(standing=HISTORY, label=f"[{decision.status}]")
        else:
            whole = whole._replace(offer=decision.summary())
        for offset, piece in pieces(decision.text):
            named = "" if decision.id in piece else f"[{decision.id}] "
            yield whole._replace(line=decision.start + 1 + offset, text=named + piece)
    yield from of_prose(name, contents.prose)


def _sections(content: str) -> list[list[Unit]]:
    sections: list[list[Unit]] = []
    for unit in markdown.parse(content):
        if unit.kind != "heading":
            if not sections or sections[-1][0].parents != unit.parents:
                sections.append([])
            sections[-1].append(unit)
    return sections


def _of_section(name: str, section: list[Unit], enough: int) -> Iterator[Chunk]:
    """Each chunk takes units until it has `enough` characters, or the next would not fit."""
    groups: list[list[Unit]] = []
    size = 0
    for unit in section:
        if not groups or size >= enough or size + len(unit.text) > SIZE:
            groups.append([])
            size = 0
        groups[-1].append(unit)
        size += len(unit.text)
    titles = [parent.title for parent in section[0].parents][-2:]
    for group in groups:
        date = _date_of(group)
        for offset, piece in pieces("\n".join(unit.text for unit in group)):
            text = f"{titles[-1]}: {piece}" if titles else piece
            line = group[0].start + 1 + offset
            yield Chunk(name, line, text, " ".join(titles), piece, date=date)


def _date_of(units: list[Unit]) -> str:
    """The latest that opens one of them, or else that of the nearest heading to have one."""
    openings = [unit.body.lstrip("*_[(") for unit in units]
    own = [markdown.date_in(opening[:12]) for opening in openings if opening[:1].isdecimal()]
    above = (markdown.date_in(parent.title) for parent in reversed(units[0].parents))
    return max(own, default="") or next(filter(None, above), "")


def of_prose(name: str, content: str) -> Iterator[Chunk]:
    for section in _sections(content):
        for chunk in _of_section(name, section, SIZE):
            yield chunk._replace(offer="")


def of_units(name: str, content: str) -> Iterator[Chunk]:
    """Each list item and paragraph by itself."""
    for section in _sections(content):
        for chunk in _of_section(name, section, enough=0):
            yield chunk._replace(offer="")


def of_list(name: str, content: str) -> Iterator[Chunk]:
    for section in _sections(content):
        for item in section:
            date = _date_of([item])
            heading = item.parents[-1].title if item.parents else ""
            for offset, piece in pieces(item.text):
                offer = without_keywords(piece)
                head = " ".join(offer.split())
                line = item.start + 1 + offset
                keywords = _keywords(piece)
                yield Chunk(name, line, piece, head, offer, keywords, date=date, heading=heading)


def of_note(name: str, content: str) -> Iterator[Chunk]:
    """A short section whole, and a long one by paragraph."""
    place = 0
    for section in _sections(content):
        is_long = sum(len(unit.text) for unit in section) > SIZE
        for chunk in _of_section(name, section, _SHORTEST_PARAGRAPH if is_long else SIZE):
            place += 1
            yield chunk._replace(place=place)
        place += REACH  # Paragraphs under different headings are not neighbours.
