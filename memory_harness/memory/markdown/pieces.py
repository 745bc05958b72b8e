"""A file cut into the pieces that the bundle may give or leave out, each as it was written."""

from __future__ import annotations

import re
from collections.abc import Iterable

from memory_harness.memory.blocks import Block
from memory_harness.memory.markdown import Unit

_WHOLE = 600  # A paragraph or an item up to this length is one piece.
_LONGEST_SENTENCE = 1_500
# A full stop ends no sentence after a short word, such as "Dr.", or after the number of an item.
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?:(?<=[^\s.]{4}.)|(?<=[\w ]{2}\d\.)(?<!  \d\.)(?<!  \d\d\.))(?=\s++[^a-z\d])"
    r"|(?<=[。！？])|(?=\n[ \t]*+[-*+] )"
)
_SOME_WORDS = re.compile(rf"(?s).{{1,{_WHOLE}}}(?!\S)|.{{1,{_WHOLE}}}")


def _cut(unit: Unit) -> list[str]:
    text = "\n".join(unit.lines)
    limit = _LONGEST_SENTENCE if unit.kind in ("code", "row") else _WHOLE
    if len(text) <= limit:
        return [text]
    sentences = re.split(r"(?=\n)", text) if unit.kind == "code" else _SENTENCE_END.split(text)
    pieces = []
    for sentence in filter(None, sentences):
        if len(sentence) <= _LONGEST_SENTENCE:
            pieces.append(sentence)
        else:  # Left whole, it would never fit, and so never be shown.
            pieces += _SOME_WORDS.findall(sentence)
    return pieces


def _table_headers(units: list[Unit]) -> dict[Unit, list[Unit]]:
    """For each row of a table that has a header, the header and the line under it."""
    headers = {}
    table: list[Unit] = []
    for row in (unit for unit in units if unit.kind == "row"):
        if table and table[-1].end != row.start:
            table = []
        table.append(row)
        has_header = len(table) > 1 and not table[1].lines[0].strip("|-: ")
        if has_header:
            headers[row] = [unit for unit in table[:2] if unit is not row]
    return headers


class Pieces:
    def __init__(self, units: list[Unit]) -> None:
        self.total = 0
        self._own: dict[Unit, Block] = {}
        self._table_headers = _table_headers(units)
        self._headings = {parent for unit in units for parent in unit.parents}
        end = units[0].start if units else 0
        for unit in units:
            first, *rest = _cut(unit)
            space = "\n" if unit.start == end else "\n\n"
            self._own[unit] = list(enumerate([space + first, *rest], self.total))
            self.total += 1 + len(rest)
            end = unit.end

    def together(self, units: Iterable[Unit]) -> Block:
        """The units' pieces, with the headings above them and, for a row, its table's header."""
        needed: list[Unit] = []
        for unit in units:
            needed += [*unit.parents, *self._table_headers.get(unit, ()), unit]
        return [piece for unit in dict.fromkeys(needed) for piece in self._own.get(unit, ())]

    def apart(self, units: Iterable[Unit], most: int) -> list[Block]:
        """Each piece by itself, up to `most` characters. A heading comes with what it heads."""
        blocks: list[Block] = []
        for unit in units:
            own = self._own.get(unit)
            if not own or unit in self._headings:
                continue
            above = self.together([unit])[: -len(own)]
            for piece in own:
                if most < 0:
                    return blocks
                blocks.append([*above, piece])
                most -= len(piece[1])
        return blocks
