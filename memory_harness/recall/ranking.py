"""The order of `recall`'s results."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable
from itertools import islice

from memory_harness.memory.markdown import words
from memory_harness.recall import terms
from memory_harness.recall.index import Hit, Index

Scores = dict[int, float]
Closeness = Callable[[str], Scores]

_KEYWORD = 0.75  # Against the cosine's 1. Set on the tuning half of benchmarks/recall_set.json.
_NEIGHBOURS = {-2: 0.25, -1: 0.4, 1: 0.4, 2: 0.25}
_JOURNAL = 0.5  # The question that led to a search would otherwise come first.
_ORIGINALS = 50  # How many entries are tried as the original of a commit or checkpoint.
_REPEATED = 0.6  # The share of words that makes one text a repeat of another.
_AS_RELEVANT = 0.25  # With less of the score, it is not what the other was found for.


class Ranking:
    def __init__(self, index: Index, closeness: Closeness) -> None:
        self._index = index
        self._closeness = closeness
        layout = index.layout()
        self._size = len(layout)
        self._places = {n: (source, place) for n, source, place, _ in layout if place is not None}
        self._paragraphs = {place: number for number, place in self._places.items()}
        self._journal = {n for n, source, _, _ in layout if source.startswith("/sessions/")}
        self._records = {n for n, _, _, offered in layout if not offered}
        self._entries = {row[0] for row in layout} - self._records - self._places.keys()

    def best(self, query: str, most: int) -> list[Hit]:
        wanted = terms.asked(query, singles=True)
        scores = self._by_keyword(wanted)
        for number, score in self._shared(self._closeness(query) if wanted else {}).items():
            scores[number] += score
        for number in self._journal & scores.keys():
            scores[number] -= abs(scores[number]) * (1 - _JOURNAL)
        order = sorted(scores, key=lambda number: (scores[number], number), reverse=True)
        entries = islice((number for number in order if number in self._entries), _ORIGINALS)
        hits = [self._index.hit(n, scores[n]) for n in dict.fromkeys([*order[:most], *entries])]
        records = [(hit.score, _gist(hit.text)) for hit in hits if hit.id in self._records]
        for hit in (hit for hit in hits if hit.id in self._entries):
            hit.score = _over_its_repeats(hit, records)
        return sorted(hits, key=lambda hit: (-hit.score, hit.id in self._records))[:most]

    def _by_keyword(self, wanted: list[str]) -> defaultdict[int, float]:
        """BM25 over the query's total IDF: the share of the query that a chunk has.

        That is on the cosine's scale, and one chance word of a long question counts for little.
        """
        found = [self._index.strengths(term, self._size) for term in wanted]
        idfs = [math.log((self._size + 1) / (len(holders) + 0.5)) for holders in found]
        total = sum(idfs) / _KEYWORD
        scores = defaultdict[int, float](float)
        for holders, idf in zip(found, idfs, strict=True):
            for number, strength in self._shared(holders).items():
                scores[number] += strength * idf / total
        return scores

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


def _gist(content: str) -> set[str]:
    return {word for word in words.gist(content) if not word[0].isdigit()} - words.STOP_WORDS


def _over_its_repeats(entry: Hit, records: list[tuple[float, set[str]]]) -> float:
    """An entry scores as the best commit or checkpoint that repeats it, and wins the tie.

    BM25 favours those for being short, but the entry has the reasons and the status.
    """
    title = _gist(entry.title)
    whole = _gist(entry.text)
    repeats = (
        score
        for score, said in records
        if entry.score >= _AS_RELEVANT * score
        and (_mostly_in(said, whole) or _mostly_in(title, said))
    )
    return max([entry.score, *repeats])


def _mostly_in(part: set[str], whole: set[str]) -> bool:
    return len(part & whole) >= _REPEATED * len(part) > 0
