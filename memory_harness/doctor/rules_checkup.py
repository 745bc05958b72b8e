"""`doctor`'s checks of the rules."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from memory_harness.doctor.diagnosis import Diagnosis, warning
from memory_harness.messages import rule_messages
from memory_harness.project.project import Project
from memory_harness.rules import book, listing
from memory_harness.rules.rule import Rule
from memory_harness.text import display, words

_LIKENESS = 0.7  # The share of their words that two rules have in common.
_MOST_TWINS = 10
_MOST_COMPARED = 200  # For each word of a rule, so that the time grows only with their number.


def examine(project: Project) -> Iterator[Diagnosis]:
    current = book.load(project)
    for problem in current.problems:
        yield warning("rules", problem, "Correct it in that file.")
    for rule_id in current.dropped_but_listed:
        yield warning("rules", rule_messages.listed_but_dropped(rule_id), "Delete its line.")
    for earlier, later in islice(near_twins(listing.everywhere(project)), _MOST_TWINS):
        detail = f"{_named(later)} is much like {_named(earlier)}"
        fix = "If they say the same, or disagree, run `memory-harness rule drop ID` for one."
        yield warning("rules", detail, fix)


def _named(rule: Rule) -> str:
    return f'{rule.id} "{display.clip(rule.text, 80)}"'


def near_twins(rules: list[Rule]) -> Iterator[tuple[Rule, Rule]]:
    """Each rule that is much like an earlier one, after that one. This is a guess."""
    gists = {rule: set(words.gist(rule.text)) for rule in rules}
    uses = Counter(word for gist in gists.values() for word in gist)
    earlier: dict[str, list[Rule]] = {}
    for rule, gist in gists.items():
        # A twin has more than half of the words, and so at least one of the rarer half.
        rarer = sorted(gist, key=lambda word: (uses[word], word))[: len(gist) // 2 + 1]
        for other in (o for word in rarer for o in earlier.get(word, [])[-_MOST_COMPARED:]):
            likeness = 2 * len(gist & gists[other]) / (len(gist) + len(gists[other]))
            if likeness >= _LIKENESS and not _are_about_other_things(rule, other):
                yield other, rule
                break
        for word in gist:
            earlier.setdefault(word, []).append(rule)


def _are_about_other_things(one: Rule, other: Rule) -> bool:
    """As two frozen paths are, even if the reason for both is the same."""
    own = {value for values in one.triggers.values() for value in values}
    others = {value for values in other.triggers.values() for value in values}
    return bool(own and others) and own.isdisjoint(others)
