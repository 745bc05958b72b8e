"""Whether an entry matches a prompt well enough to be offered unasked.

BM25 ranks but cannot decide: its scores have no fixed scale, and in a small memory every term
scores next to nothing. So the best candidates are weighed again, by how rare the shared terms
are and how much of the prompt they make up. The constants were set on the tuning half of
benchmarks/recall_set.json.
"""

from __future__ import annotations

import math

from memory_harness.recall import terms
from memory_harness.recall.index import Hit, Index
from memory_harness.text import words

_CANDIDATES = 30
_SMALLEST_MEMORY = 100  # A smaller one is weighed as if it were this large.
_COMMON = 300  # A term that more chunks have is not used to find candidates.
_EVERYDAY = 0.25  # The share of its weight that an everyday word keeps.
_BODY = 0.6  # The same, for a term that is not in the chunk's head.
_PAIR = 0.8  # The same, for a pair of characters: overlapping pairs count a long word twice.
_LENGTH = 0.3  # How much a long prompt lowers every score, as an exponent.
_ENOUGH = 1.0  # The score that gets an entry offered in a large memory.
_NEAR_BEST = 0.75  # An entry also needs this share of the best score.
_NAMED = 0.7  # The weight that a name's terms need for the prompt to count as naming it.
_REJECTED = 0.55  # Proposing a rejected option by name is just what recall is there to catch.
_KEYWORDS = 0.4  # For two of an entry's keywords. One alone is as often there by chance.


def _weight(term: str, frequency: int, size: int) -> float:
    """1 for a term that one entry has, falling to 0 for one that all have."""
    size = max(size, _SMALLEST_MEMORY)
    weight = math.log(size / max(frequency, 1)) / math.log(size)
    if terms.is_everyday(term):
        weight *= _EVERYDAY
    if words.is_cjk(term[0]):
        weight *= _PAIR
    return weight


def _is_named(name: str, weights: dict[str, float]) -> bool:
    parts = terms.asked(name, singles=False)
    return all(part in weights for part in parts) and sum(weights[part] for part in parts) >= _NAMED


def well_matched(index: Index, prompt: str) -> list[Hit]:
    wanted = terms.asked(prompt, singles=False)
    size = index.size()
    frequencies = {term: index.frequency(term) for term in wanted}
    weights = {term: _weight(term, frequency, size) for term, frequency in frequencies.items()}
    present = [term for term in wanted if frequencies[term]]
    # Ranking costs time for each entry matched, and common terms match thousands.
    rare = [term for term in present if frequencies[term] <= _COMMON] or present[:3]
    hits = index.offerable(rare, _CANDIDATES)
    if not hits:
        return []
    ids = [hit.id for hit in hits]
    shared = dict.fromkeys(ids, 0.0)
    for term in present:
        in_head = index.containing(term, ids, "head")
        for number in index.containing(term, ids):
            shared[number] += weights[term] if number in in_head else weights[term] * _BODY
    whole = max(sum(weights.values()), 0.5)
    for hit in hits:
        hit.score = shared[hit.id] / whole**_LENGTH
        if any(_is_named(option, weights) for option in hit.rejected):
            hit.score += _REJECTED
        named_keywords = [keyword for keyword in hit.keywords if _is_named(keyword, weights)]
        if len(named_keywords) > 1:
            hit.score += _KEYWORDS
    # The fewer the entries, the less likely that a word is shared by chance.
    enough = min(_ENOUGH, 0.55 + 0.08 * math.log(size))
    floor = max(enough, _NEAR_BEST * max(hit.score for hit in hits))
    return sorted((hit for hit in hits if hit.score >= floor), key=lambda hit: -hit.score)
