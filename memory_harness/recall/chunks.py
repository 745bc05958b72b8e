"""Cutting the memory into chunks of about 800 characters, at entries and paragraphs."""

from __future__ import annotations

import re

from memory_harness.errors import Fault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memory_harness.memory.decisions.cache import Contents
    from memory_harness.memory.markdown import Unit

SIZE = 800
REACH = 2  # How many paragraphs away a neighbour may be.
_SHORTEST_PARAGRAPH = 60  # A shorter one, such as "Run this:", goes with the next.
_KEYWORDS = re.compile(r"(?im)^\W{0,8}keywords\**:(.{1,500})| \(keywords: (.{1,500})\)$")


class Chunk:
    def __init__(
        self, path: str, line: int, text: str, head: str = "", offer: str = "", keywords: str = ""
    ) -> None:
        self.path = path
        self.line = line
        self.text = text
        # What it is about, which counts for more; then any rejected options, one a line.
        self.head = head
        self.offer = offer  # How it is put to the model unasked; empty if it never is.
        self.keywords = keywords  # What its writer expects it to be searched by, between commas.
        self.place: int | None = None  # In a note, where it stands among the paragraphs.


def _keywords(content: str) -> str:
    found = _KEYWORDS.search(content)
    listed = found[1] or found[2] if found else ""
    return ",".join(dict.fromkeys(word.strip() for word in re.split("[,，、;；]", listed)))


def pieces(content: str) -> Iterator[tuple[int, str]]:
    """Text in pieces of about SIZE characters, each with its offset in lines."""
    offset = start = 0
    while len(content) - start > SIZE * 5 // 4:
        reach = (start + SIZE // 2, start + SIZE)
        breaks = (content.rfind(mark, *reach) for mark in ("\n", ". ", "。", " "))
        end = next((at + 1 for at in breaks if at > 0), start + SIZE)
        yield offset, content[start:end].strip()
        offset = offset + content.count("\n", start, end)
        start = end
    yield offset, content[start:].strip()


def of_decisions(name: str, contents: Contents) -> Iterator[Chunk]:
    if contents.problem:
        raise Fault(contents.problem)
    for decision in contents.entries:
        head = "\n".join([decision.title[:200], *decision.rejected])
        label = f"[{decision.status}] " * bool(decision.status)
        offer = "" if decision.status else decision.summary()
        keywords = _keywords(decision.text)
        for offset, piece in pieces(decision.text):
            named = "" if decision.id in piece else f"[{decision.id}] "
            line = decision.start + 1 + offset
            yield Chunk(name, line, label + named + piece, head, offer, keywords)
    yield from of_prose(name, contents.prose)


def _sections(content: str) -> list[list[Unit]]:
    from memory_harness.memory import markdown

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
        for offset, piece in pieces("\n".join(unit.text for unit in group)):
            said = f"{titles[-1]}: {piece}" if titles else piece
            yield Chunk(name, group[0].start + 1 + offset, said, " ".join(titles), piece)


def of_prose(name: str, content: str) -> Iterator[Chunk]:
    for section in _sections(content):
        for chunk in _of_section(name, section, SIZE):
            yield Chunk(name, chunk.line, chunk.text, chunk.head)


def of_list(name: str, content: str) -> Iterator[Chunk]:
    for item in (unit for section in _sections(content) for unit in section):
        for offset, piece in pieces(item.text):
            said = _KEYWORDS.sub("", piece)
            head = " ".join(said.split())
            yield Chunk(name, item.start + 1 + offset, piece, head, said, _keywords(piece))


def of_note(name: str, content: str) -> Iterator[Chunk]:
    """A short section whole, and a long one by paragraph."""
    place = 0
    for section in _sections(content):
        long = sum(len(unit.text) for unit in section) > SIZE
        for chunk in _of_section(name, section, _SHORTEST_PARAGRAPH if long else SIZE):
            chunk.place = place = place + 1
            yield chunk
        place += REACH  # Under another heading is another subject, and no neighbour.
