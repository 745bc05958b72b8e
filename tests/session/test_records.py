import pytest

from memory_harness.session import window_size
from memory_harness.session.conversation import Conversation
from memory_harness.session.notes import JournalNotes
from memory_harness.session.turn import Turn


@pytest.mark.parametrize(
    "damaged",
    [{"turns": "3"}, {"turns": True}, {"edits": ["a", 1]}, {"watched": {"a": []}}, None, [1]],
)
def test_a_damaged_field_keeps_its_default(damaged):
    assert Turn().restore(damaged).stored() == Turn().stored()


@pytest.mark.parametrize(
    ("prompts", "opened_by", "disowned"),
    [
        ("ab", "a", True),
        ("ab", "b", False),
        ("aa", "a", False),
        ("a", "a", False),
        ("ab", "c", False),
    ],
)
def test_a_turn_disowns_the_last_prompt_only_for_the_one_before(prompts, opened_by, disowned):
    notes = JournalNotes()
    for prompt in prompts:
        notes.prompt_kept(prompt)
    assert notes.last_prompt_disowned_by(opened_by) == disowned


def test_a_failure_is_remembered_until_the_command_passes():
    notes = JournalNotes()
    outcomes = (False, True, True, False, False)
    had_failed = [notes.command_ended("make", failed=failed) for failed in outcomes]
    assert had_failed == [False, False, True, True, False]


@pytest.mark.parametrize(
    ("occasions", "owed"),
    [
        (["resume"], "resume"),
        (["compact", "resume"], "compact"),
        (["resume", "compact"], "compact"),
    ],
)
def test_a_resume_replaces_no_other_occasion(occasions, owed):
    conversation = Conversation()
    for occasion in occasions:
        conversation.owe_bundle(occasion)
    assert conversation.owed_bundle == owed


@pytest.mark.parametrize(
    ("low", "high", "size"),
    [(195_000, 212_000, 200_000), (146_000, 157_000, 150_000), (127_600, 128_900, 128_000)],
)
def test_the_roundest_window_is_chosen(low, high, size):
    assert window_size.roundest_between(low, high) == size
