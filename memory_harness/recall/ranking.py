"""The order of `recall`'s results.

Two measures decide it. The score favours short texts, as BM25 does. The fit is only how much of
the query a text has, so a long sentence with every word fits better than a commit with one. A text
that fits well goes ahead of all that has a lower standing, whatever its score.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from memory_harness.recall import terms
from memory_harness.recall.chunks import IN_FORCE, USERS_WORDS
from memory_harness.recall.copies import Results
from memory_harness.recall.index import Hit, Index
from memory_harness.text import display

Scores = dict[int, float]
Closeness = Callable[[str], Scores]

_KEYWORD = 0.75  # Against the cosine's 1. Set on the tuning half of benchmarks/recall_set.json.
_NEIGHBOURS = {-2: 0.25, -1: 0.4, 1: 0.4, 2: 0.25}
_FITS_WELL = 0.6  # As a share of the best fit: two words of three do, and one of two does not.
_EVERYDAY = 0.25  # The share of its weight that an everyday word keeps in the fit.
_SMALLEST_MEMORY = 100  # In a smaller one, any word may be rare by chance.


class Scope(NamedTuple):
    """What may be a result."""

    since: float = 0.0  # With this, nothing that has no date is.
    mine: bool = False  # Only the user's own words.


class Ranking:
    def __init__(self, index: Index, closeness: Closeness, scope: Scope) -> None:
        self._index = index
        self._closeness = closeness
        self._places: dict[int, tuple[str, int]] = {}  # Of the paragraphs of notes.
        self._standings: dict[int, int] = {}  # These two have only what is in scope.
        self._dates: dict[int, str] = {}
        self._undated: set[int] = set()  # Out of scope for that alone.
        self.left_out_undated = False  # Whether one of those would have fitted a query well.

        moment = display.timestamp(scope.since) if scope.since > 0 else ""
        day = display.day(moment)
        layout = index.layout()
        for number, source, place, standing, date in layout:
            if place is not None:
                self._places[number] = (source, place)
            if scope.mine and standing != USERS_WORDS:
                continue
            if scope.since and not date:
                self._undated.add(number)
            elif date >= (moment if "T" in date else day):
                self._standings[number] = standing
                self._dates[number] = date
        self._size = len(layout)
        self._paragraphs = {place: number for number, place in self._places.items()}

    def best(self, query: str, most: int) -> list[Hit]:
        wanted = terms.asked(query, singles=True)
        if not wanted:
            return []
        scores, fits = self._measures(query, wanted)
        scores = {number: score for number, score in scores.items() if number in self._standings}
        enough = _FITS_WELL * max((fits[number] for number in scores), default=0)
        good = {number for number in scores if fits[number] > 0 and fits[number] >= enough}
        if any(fits[number] > enough for number in self._undated):
            self.left_out_undated = True

        lifted = self._lifted(scores, good)

        def rank(number: int) -> tuple[float, bool, int, float, float, str, int]:
            """Those that were lifted together have the same first value."""
            standing = self._standings[number]
            ties = (fits[number], scores[number], self._dates[number], number)
            return lifted[number], number in good, -standing, *ties

        order = sorted(scores, key=rank, reverse=True)
        results = Results(most)
        results.fill(self._index.hit(number, lifted[number]) for number in order)
        # However much is in force, the last place is the user's if their words fit as well.
        users = next((n for n in order if n in good and self._standings[n] == USERS_WORDS), None)
        if users is not None and most > 1 and fits[users] >= fits[results.hits[-1].id]:
            results.end_with(self._index.hit(users, lifted[users]))
        return results.hits

    def _lifted(self, scores: Scores, good: set[int]) -> Scores:
        """The user's words rise to the top, and then what is in force to the top of the rest."""
        lifted = dict(scores)
        top = max(scores.values(), default=0)
        for number in good:
            if self._standings[number] == USERS_WORDS:
                lifted[number] = top
        rest = [score for number, score in lifted.items() if self._standings[number] != IN_FORCE]
        top_of_rest = max(rest, default=-math.inf)
        for number in good:
            if self._standings[number] == IN_FORCE:
                lifted[number] = max(scores[number], top_of_rest)
        return lifted

    def _measures(self, query: str, wanted: list[str]) -> tuple[Scores, Scores]:
        """The scores and the fits.

        By keyword, the score is BM25 over the query's total IDF. That is on the cosine's scale,
        and one chance word of a long question counts for little.
        """
        by_term = [self._index.strengths(term, self._size) for term in wanted]
        idfs = [_idf(self._size, len(strengths)) for strengths in by_term]
        total = sum(idfs) / _KEYWORD
        scores: Scores = defaultdict(float)
        for strengths, idf in zip(by_term, idfs, strict=True):
            for number, strength in self._shared(strengths).items():
                scores[number] += strength * idf / total
        fits = self._fits(dict(zip(wanted, by_term, strict=True)))
        for number, closeness in self._shared(self._closeness(query)).items():
            scores[number] += closeness
            fits[number] += closeness
        return scores, fits

    def _fits(self, by_term: dict[str, Scores]) -> Scores:
        size = max(self._size, _SMALLEST_MEMORY)
        idfs = {term: _idf(size, len(having)) for term, having in by_term.items()}
        total = sum(idfs.values()) / _KEYWORD
        fits: Scores = defaultdict(float)
        for term, having in by_term.items():
            weight = _EVERYDAY * idfs[term] if terms.is_everyday(term) else idfs[term]
            for number in having:
                fits[number] += weight / total
        return fits

    def _shared(self, own: Scores) -> Scores:
        """For one term, or for meaning: a paragraph takes part of a neighbour's score if larger.

        A sum would lift a note that says a word in every paragraph above any decision.
        """
        scores = dict(own)
        for number in own.keys() & self._places.keys():
            source, place = self._places[number]
            for step, share in _NEIGHBOURS.items():
                near = self._paragraphs.get((source, place + step))
                if near is not None and own[number] > 0:
                    scores[near] = max(scores.get(near, 0), share * own[number])
        return scores


def _idf(size: int, frequency: int) -> float:
    return math.log((size + 1) / (frequency + 0.5))
