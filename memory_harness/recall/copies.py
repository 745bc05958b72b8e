"""Making one result of the copies of a text."""

from __future__ import annotations

import re
from collections.abc import Iterable

from memory_harness.memory import lessons
from memory_harness.recall.chunks import HISTORY, IN_FORCE
from memory_harness.recall.index import Hit
from memory_harness.rules import bracket

_DAY = r"\d{4}-\d\d-\d\d"
# What the files put around a sentence: a bullet or heading mark, an id, and a date.
_OPENING = re.compile(rf"(?:[-*+•#]+\s+|\d{{1,4}}[.)]\s+)?(?:\[[ xX]\] )?(?:D-\w+: )?(?:{_DAY}: )?")
_ENDING = re.compile(rf"(?: \({_DAY}\))?[.。]?$")
# What tools add to a commit's message.
_TRAILER = re.compile(r"(?im)^(?:[a-z-]+-(?:by|id): .*|\(cherry picked from commit \w+\))$")
_LOOK_FURTHER = 50  # Past the last place, for a copy that should replace a result.


def _bare(line: str) -> str:
    """Only the first letter's case is folded: `-d` is not `-D`."""
    words = " ".join(line.split())
    words = lessons.without_keywords(bracket.split(words)[0] if "[R-" in words else words)
    words = _ENDING.sub("", _OPENING.sub("", words, count=1), count=1)
    return words[:1].lower() + words[1:]


def _lines(text: str) -> list[str]:
    return list(filter(None, map(_bare, text.split("\n"))))


class Wording:
    """A result's lines, without what differs from one place to another."""

    def __init__(self, hit: Hit) -> None:
        self.hit = hit
        body = _TRAILER.sub("", hit.body) if hit.path.startswith("commit:") else hit.body
        heading, separator, rest = body.partition(": ")
        is_under_a_heading = bool(separator) and hit.title.endswith(heading)
        self._whole = _lines(body)
        self._without_heading = _lines(rest) if is_under_a_heading else self._whole

    def repeats(self, other: Wording) -> bool:
        """History may repeat a part of the other. Anything else must be the same throughout.

        The user's "Use Redis" is no copy of a line under the heading "Mistakes".
        """
        if self.hit.standing < other.hit.standing:
            return False
        if self.hit.standing == HISTORY:
            return set(self._without_heading) <= {*other._whole, *other._without_heading}
        if self.hit.standing == IN_FORCE and self.hit.path == other.hit.path:
            return False  # A lesson is stored without its heading, which may tell the two apart.
        return self._whole == other._whole

    def replaces(self, other: Wording) -> bool:
        """A copy does if it says more or stands higher, or if it is the later of two in history.

        An item that was once the next step, and then done, is done.
        """
        if not other.repeats(self):
            return False
        if not self.repeats(other):
            return True
        is_later = (self.hit.date, self.hit.path) > (other.hit.date, other.hit.path)
        return self.hit.standing == HISTORY and is_later


class Results:
    """Up to `most`, none of which repeats another."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._chosen: list[Wording] = []

    @property
    def hits(self) -> list[Hit]:
        return [wording.hit for wording in self._chosen]

    def fill(self, best_first: Iterable[Hit]) -> None:
        without_room = 0
        for hit in best_first:
            if not self._take(hit):
                without_room += 1
            if without_room == _LOOK_FURTHER:
                break

    def _take(self, hit: Hit) -> bool:
        """False if there is no room."""
        new = Wording(hit)
        for at, earlier in enumerate(self._chosen):
            if new.replaces(earlier):
                hit.score = earlier.hit.score
                later = [one for one in self._chosen[at + 1 :] if not one.repeats(new)]
                self._chosen[at:] = [new, *later]
                return True
            if new.repeats(earlier):
                return True
        if len(self._chosen) == self._most:
            return False
        self._chosen.append(new)
        return True

    def end_with(self, hit: Hit) -> None:
        """Put it in the last place, unless it or a copy of it is there already."""
        new = Wording(hit)
        if not any(new.repeats(earlier) for earlier in self._chosen):
            self._chosen[-1] = new
