"""Comparing and ordering decisions."""

import pytest

from memory_harness.memory.decisions.facts import DecisionFacts, by_date, id_key


@pytest.mark.parametrize(
    ("other", "is_same"), [("adr 7", True), ("ADR7", True), ("ADR-70", False), ("D-7", False)]
)
def test_an_id_is_the_same_however_it_is_padded(other, is_same):
    assert (id_key(other) == id_key("ADR-0007")) == is_same


def test_an_undated_decision_stays_after_the_one_before_it_in_its_file():
    one = [DecisionFacts("one", "a", date="2030-03-01"), DecisionFacts("one", "b")]
    other = [DecisionFacts("other", "c"), DecisionFacts("other", "d", date="2030-02-01")]
    assert [decision.id for decision in by_date([one, other])] == ["c", "d", "a", "b"]
