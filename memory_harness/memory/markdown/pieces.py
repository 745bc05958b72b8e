"""A file cut into the pieces that the bundle may give or leave out, each as it was written."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from memory_harness.memory.markdown import Unit

    # Pieces that go together, each with its place in the file and the space before it.
    Block = list[tuple[int, str]]

_WHOLE = 600
_LONGEST_SENTENCE = 1_500
# Not after a short word, which may be cut short as "Dr." is, nor after the number of an item.
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?:(?<=[^\s.]{4}.)|(?<=[\w ]{2}\d\.)(?<!  \d\.)(?<!  \d\d\.))(?=\s++[^a-z\d])"
    r"|(?<=[。！？])|(?=\n[ \t]*+[-*+] )"
)
_SOME_WORDS = re.compile(rf"(?s).{{1,{_WHOLE}}}(?!\S)|.{{1,{_WHOLE}}}")


def _cut(unit: Unit) -> list[str]:
    text = "\n".join(unit.lines)
    if len(text) <= (_LONGEST_SENTENCE if unit.kind in ("code", "row") else _WHOLE):
        return [text]
    sentences = re.split(r"(?=\n)", text) if unit.kind == "code" else _SENTENCE_END.split(text)
    # What runs on for longer is no sentence, and would otherwise never be shown.
    return [
        piece
        for said in filter(None, sentences)
        for piece in ([said] if len(said) <= _LONGEST_SENTENCE else _SOME_WORDS.findall(said))
    ]


class Pieces:
    def __init__(self, units: list[Unit]) -> None:
        self.total = 0
        self._own: dict[Unit, Block] = {}
        self._header: dict[Unit, list[Unit]] = {}
        self._headings = {parent for unit in units for parent in unit.parents}
        end = -1
        table = list["Unit"]()
        for unit in units:
            first, *rest = _cut(unit)
            space = "\n" if unit.start == end or end < 0 else "\n\n"
            self._own[unit] = list(enumerate([space + first, *rest], self.total))
            self.total += 1 + len(rest)
            table = [*table[:2], unit] if unit.kind == "row" and table and space == "\n" else [unit]
            table = table if unit.kind == "row" else []
            headed = len(table) > 1 and not table[1].lines[0].strip("|-: ")
            self._header[unit] = table[:-1] * headed
            end = unit.end

    def together(self, units: Iterable[Unit]) -> Block:
        """With the headings above them and, for a row, its table's header."""
        needed = (u for unit in units for u in (*unit.parents, *self._header.get(unit, ()), unit))
        return [piece for unit in dict.fromkeys(needed) for piece in self._own.get(unit, ())]

    def apart(self, units: Iterable[Unit], most: int) -> list[Block]:
        """Each piece by itself, up to `most` characters. A heading comes with what it heads."""
        blocks: list[Block] = []
        for unit in units:
            own = [] if unit in self._headings else self._own.get(unit, [])
            above = self.together([unit])[: -len(own)] if own else []
            for piece in own:
                if most < 0:
                    return blocks
                blocks.append([*above, piece])
                most -= len(piece[1])
        return blocks
