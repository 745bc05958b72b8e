"""The order of `recall`'s results."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable

from memory_harness.recall import terms
from memory_harness.recall.index import Hit, Index
from memory_harness.text import words

Scores = dict[int, float]
Closeness = Callable[[str], Scores]

_KEYWORD = 0.75  # Against the cosine's 1. Set on the tuning half of benchmarks/recall_set.json.
_NEIGHBOURS = {-2: 0.25, -1: 0.4, 1: 0.4, 2: 0.25}
_JOURNAL = 0.5  # The question that led to a search would otherwise come first.
_ORIGINALS = 50  # How many entries are tried as the original of a commit or checkpoint.
_REPEATED = 0.6  # The share of words that makes one text a repeat of another.
_AS_RELEVANT = 0.25  # An entry needs this share of a repeat's score to take its place.


class Ranking:
    def __init__(self, index: Index, closeness: Closeness) -> None:
        self._index = index
        self._closeness = closeness
        self._places: dict[int, tuple[str, int]] = {}  # Of the paragraphs of notes.
        self._entries: set[int] = set()  # Decisions, lessons and preferences.
        self._records: set[int] = set()  # Commits, checkpoints and all else that is never offered.
        self._journal: set[int] = set()
        layout = index.layout()
        for number, source, place, is_offered in layout:
            if place is not None:
                self._places[number] = (source, place)
            if not is_offered:
                self._records.add(number)
            elif place is None:
                self._entries.add(number)
            if source.startswith("/sessions/"):
                self._journal.add(number)
        self._size = len(layout)
        self._paragraphs = {place: number for number, place in self._places.items()}

    def best(self, query: str, most: int) -> list[Hit]:
        scores = self._scores(query)
        order = sorted(scores, key=lambda number: (scores[number], number), reverse=True)
        best_entries = [number for number in order if number in self._entries][:_ORIGINALS]
        candidates = dict.fromkeys(order[:most] + best_entries)
        hits = [self._index.hit(number, scores[number]) for number in candidates]
        records = [(hit.score, _gist(hit.text)) for hit in hits if hit.id in self._records]
        for hit in hits:
            if hit.id in self._entries:
                hit.score = _over_its_repeats(hit, records)
        return sorted(hits, key=lambda hit: (-hit.score, hit.id in self._records))[:most]

    def _scores(self, query: str) -> Scores:
        wanted = terms.asked(query, singles=True)
        if not wanted:
            return {}
        scores = self._by_keyword(wanted)
        for number, score in self._shared(self._closeness(query)).items():
            scores[number] += score
        for number in self._journal & scores.keys():
            scores[number] -= abs(scores[number]) * (1 - _JOURNAL)
        return scores

    def _by_keyword(self, wanted: list[str]) -> defaultdict[int, float]:
        """BM25 over the query's total IDF: the share of the query that a chunk has.

        That is on the cosine's scale, and one chance word of a long question counts for little.
        """
        by_term = [self._index.strengths(term, self._size) for term in wanted]
        idfs = [math.log((self._size + 1) / (len(strengths) + 0.5)) for strengths in by_term]
        total = sum(idfs) / _KEYWORD
        scores: defaultdict[int, float] = defaultdict(float)
        for strengths, idf in zip(by_term, idfs, strict=True):
            for number, strength in self._shared(strengths).items():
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
    best = entry.score
    for score, record in records:
        is_a_repeat = _mostly_in(record, whole) or _mostly_in(title, record)
        if is_a_repeat and entry.score >= _AS_RELEVANT * score:
            best = max(best, score)
    return best


def _mostly_in(part: set[str], whole: set[str]) -> bool:
    return bool(part) and len(part & whole) >= _REPEATED * len(part)
