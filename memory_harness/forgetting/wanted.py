"""Finding the texts that are to be forgotten, in a time that does not grow with their number."""

import bisect
import functools
import re
import unicodedata
from collections.abc import Iterable

MARK = "[forgotten]"
_LONGEST_OPENING = 20
_CLIPPED = "..."  # What the mark at the end of a clipped field is folded to.


@functools.cache
def _folded(character: str) -> str:
    """The character as it is compared: case, width and an escaping backslash do not count."""
    if character.isspace():
        return " "
    return unicodedata.normalize("NFKD", character.casefold()).replace("\\", "")


def _flat(text: str) -> str:
    """The text as it is compared, which is the same however its lines were wrapped."""
    return re.sub(" +", " ", "".join(map(_folded, text)))


def _places(text: str) -> list[int]:
    """For each character of the flat text, where in the text it came from."""
    places = []
    last = ""
    for place, character in enumerate(text):
        for part in _folded(character):
            if part != " " or last != " ":
                places.append(place)
            last = part
    return places


class Wanted:
    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = {flat for text in texts if (flat := _flat(text).strip())}
        self._in_order = sorted(self._texts)
        self._width = min([_LONGEST_OPENING, *map(len, self._texts)])
        # A place is looked up once, by its opening, and then once for each length that may follow.
        self._lengths: dict[str, set[int]] = {}
        for text in self._texts:
            self._lengths.setdefault(text[: self._width], set()).add(len(text))

    def __bool__(self) -> bool:
        return bool(self._texts)

    def spans(self, content: str, *, is_clipped: bool = False) -> list[tuple[int, int]]:
        """Where they stand in the content, in order. `is_clipped`: it may end inside one."""
        flat = _flat(content)
        starts = [at for at in range(len(flat)) if flat[at : at + self._width] in self._lengths]
        found: list[tuple[int, int]] = []
        for start in starts:
            length = self._length_at(flat, start)
            if is_clipped and self._begins_one(flat[start:]):
                length = len(flat) - start
            if not length:
                continue
            end = start + length
            if found and start < found[-1][1]:  # It overlaps the one before, so the two are joined.
                earlier_start, earlier_end = found[-1]
                found[-1] = (earlier_start, max(earlier_end, end))
            else:
                found.append((start, end))
        if not found:
            return []
        places = _places(content)
        return [(places[start], places[end - 1] + 1) for start, end in found]

    def _length_at(self, flat: str, start: int) -> int:
        lengths = self._lengths[flat[start : start + self._width]]
        return max((n for n in lengths if flat[start : start + n] in self._texts), default=0)

    def _begins_one(self, end_of_field: str) -> bool:
        part = end_of_field.removesuffix(_CLIPPED)
        if len(part) < _LONGEST_OPENING:
            return False
        at = bisect.bisect_left(self._in_order, part)
        return at < len(self._in_order) and self._in_order[at].startswith(part)

    def taken_out_of(self, content: str, *, is_clipped: bool = False) -> str:
        """Marks stay as they are, so that forgetting "got" twice gives what once does."""
        marks = [found.span() for found in re.finditer(re.escape(MARK), content)]
        parts = []
        reached = 0
        for start, end in self.spans(content, is_clipped=is_clipped):
            if not any(first <= start and end <= last for first, last in marks):
                parts += [content[reached:start], MARK]
                reached = end
        return "".join(parts) + content[reached:]
