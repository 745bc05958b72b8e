"""Making one result of the copies of a text."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable

from memory_harness.memory import lessons
from memory_harness.recall.index import Hit
from memory_harness.rules import bracket

_DAY = r"\d{4}-\d\d-\d\d"
# What the files put around a sentence: a bullet or heading mark, an id, and a date.
_OPENING = re.compile(rf"(?:[-*+•#]+\s+|\d{{1,4}}[.)]\s+)?(?:\[[ xX]\] )?(?:D-\w+: )?(?:{_DAY}: )?")
_ENDING = re.compile(rf"(?: \({_DAY}\))?[.。]?$")


def _bare(line: str) -> str:
    """Only the first letter's case is folded: `-d` is not `-D`."""
    words = " ".join(line.split())
    words = lessons.without_keywords(bracket.split(words)[0] if "[R-" in words else words)
    words = _ENDING.sub("", _OPENING.sub("", words, count=1), count=1)
    return words[:1].lower() + words[1:]


class Wording:
    """A result's lines, without what differs from one place to another."""

    def __init__(self, hit: Hit, *, is_record: bool) -> None:
        """A record, such as a commit, was found for some of its lines. An entry is one whole."""
        self.hit = hit
        self._is_record = is_record
        heading, separator, rest = hit.body.partition(": ")
        is_under_a_heading = bool(separator) and hit.title.endswith(heading)
        whole = _lines(hit.body)
        plain = _lines(rest) if is_under_a_heading else whole
        # The same words under "Staging" and under "Production" are two notes.
        self._own = plain if self._is_record else whole
        self._covered = whole | plain

    def repeats(self, other: Wording, is_asked_for: Callable[[str], bool]) -> bool:
        """Whether the other has all that this one has to say to the query."""
        more = self._own - other._covered
        if not more:
            return True
        shared = self._own & other._covered
        if not (self._is_record and shared):
            return False
        return is_asked_for("\n".join(shared)) and not is_asked_for("\n".join(more))


def _lines(text: str) -> set[str]:
    return set(map(_bare, text.split("\n"))) - {""}


class Results:
    """Up to `most`, none of which repeats another."""

    def __init__(self, most: int, is_asked_for: Callable[[str], bool]) -> None:
        self._most = most
        self._is_asked_for = functools.cache(is_asked_for)  # Commits may all share a trailer.
        self._chosen: list[Wording] = []

    @property
    def hits(self) -> list[Hit]:
        return [wording.hit for wording in self._chosen]

    def take(self, new: Wording) -> bool:
        """False if there is no room. A copy that says more, or stands higher, takes the place."""
        for at, earlier in enumerate(self._chosen):
            if self._is_needless(new, beside=earlier):
                return True
            if self._is_needless(earlier, beside=new):
                new.hit.score = earlier.hit.score
                later = self._chosen[at + 1 :]
                self._chosen[at:] = [new]
                self._chosen += [one for one in later if not self._is_needless(one, beside=new)]
                return True
        if len(self._chosen) == self._most:
            return False
        self._chosen.append(new)
        return True

    def end_with(self, new: Wording) -> None:
        """Put it in the last place, unless it or a copy of it is there already."""
        if not any(self._is_needless(new, beside=earlier) for earlier in self._chosen):
            self._chosen[-1] = new

    def _is_needless(self, one: Wording, *, beside: Wording) -> bool:
        stands_higher = one.hit.standing < beside.hit.standing
        return not stands_higher and one.repeats(beside, self._is_asked_for)
