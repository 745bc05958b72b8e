"""Cutting the memory into chunks of about 800 characters, at entries and paragraphs."""

from __future__ import annotations

from memory_harness.errors import Fault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memory_harness.memory.decided import Contents
    from memory_harness.memory.markdown import Unit

SIZE = 800


class Chunk:
    def __init__(self, path: str, line: int, text: str, head: str = "", offer: str = "") -> None:
        self.path = path
        self.line = line
        self.text = text
        # What it is about, which counts for more; then any rejected options, one a line.
        self.head = head
        self.offer = offer  # How it is put to the model unasked; empty if it never is.


def pieces(content: str) -> Iterator[tuple[int, str]]:
    """Text in pieces of about SIZE characters, each with its offset in lines."""
    offset = start = 0
    while len(content) - start > SIZE * 5 // 4:
        reach = (start + SIZE // 2, start + SIZE)
        breaks = (content.rfind(mark, *reach) for mark in ("\n", ". ", "。", " "))
        end = next((at + 1 for at in breaks if at > 0), start + SIZE)
        yield offset, content[start:end].strip()
        offset, start = offset + content.count("\n", start, end), end
    yield offset, content[start:].strip()


def of_decisions(name: str, contents: Contents) -> Iterator[Chunk]:
    if contents.problem:
        raise Fault(contents.problem)
    for decision in contents.entries:
        head = "\n".join([decision.title[:200], *decision.rejected])
        label = f"[{decision.status}] " * bool(decision.status)
        offer = "" if decision.status else decision.summary()
        for offset, piece in pieces(decision.text):
            named = "" if decision.id in piece else f"[{decision.id}] "
            yield Chunk(name, decision.start + 1 + offset, label + named + piece, head, offer)
    yield from of_prose(name, contents.prose)


def of_prose(
    name: str, content: str, *, offered: bool = False, by_item: bool = False
) -> Iterator[Chunk]:
    from memory_harness.memory import markdown

    groups: list[list[Unit]] = []
    size = 0
    for unit in markdown.parse(content):
        if unit.kind == "heading":
            continue
        size += len(unit.text)
        apart = not groups or groups[-1][0].parents != unit.parents or by_item
        if apart or size > SIZE:
            groups.append([])
            size = len(unit.text)
        groups[-1].append(unit)
    for group in groups:
        titles = [parent.title for parent in group[0].parents if parent.level > by_item][-2:]
        for offset, piece in pieces("\n".join(unit.text for unit in group)):
            said = f"{titles[-1]}: {piece}" if titles and not by_item else piece
            head = " ".join(piece.split() if by_item else titles)
            yield Chunk(name, group[0].start + 1 + offset, said, head, piece if offered else "")


def of_list(name: str, content: str) -> Iterator[Chunk]:
    return of_prose(name, content, offered=True, by_item=True)


def of_note(name: str, content: str) -> Iterator[Chunk]:
    return of_prose(name, content, offered=True)
