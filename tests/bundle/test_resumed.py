"""Whether a fork holds all that its parent was given."""

import pytest

from memory_harness.bundle import resumed

GIVEN = ["Bundle", "Go to B", "Back to A", "Go to B"]


@pytest.mark.parametrize(
    ("contexts", "expected"),
    [
        (GIVEN, True),
        (["Another hook", "Bundle\n\nThe journal", "Recalled", *GIVEN[1:]], True),
        (GIVEN[:3], False),  # It has each text, but was forked before the last update.
        (GIVEN[1:], False),
        (["Bund", *GIVEN[1:]], False),
        ([], False),
    ],
)
def test_the_bundle_and_each_update_must_be_there_in_order(contexts, expected):
    assert resumed.are_all_in(list(map(resumed.mark_of, GIVEN)), contexts) == expected


@pytest.mark.parametrize("marks", [[], ["damaged"]])
def test_a_parent_without_usable_marks_proves_nothing(marks):
    assert not resumed.are_all_in(marks, GIVEN)
