"""Which of the user's words are given back when there is room for only some."""

import pytest

from memory_harness.events import PASTE_BEGIN, PASTE_END
from memory_harness.journal import choice
from memory_harness.journal.choice import Message
from memory_harness.journal.entry import Entry
from memory_harness.journal.story import Story

ROOM_FOR_ONE = 40
PLAIN = "Amounts are in whole cents."
CODE = ["    value = compute(first, second, third)"]


@pytest.mark.parametrize(
    ("older", "newer", "winner"),
    [
        pytest.param(PLAIN, "Dates are in the ISO form.", "newer", id="the newer wins a tie"),
        pytest.param("Never round an amount up.", PLAIN, "older", id="a firm word beats none"),
        pytest.param("We should round amounts.", PLAIN, "older", id="a weak word beats none"),
        pytest.param("Never round an amount up.", "We should round amounts.", "older", id="firm"),
        pytest.param(PLAIN, "Add a page for the cart.", "older", id="a rule beats a job"),
        pytest.param("Add a page for the cart.", "Is the cart page slow?", "older", id="question"),
        pytest.param(
            "We should round amounts.", "Must we round amounts?", "older", id="firm question"
        ),
    ],
)
def test_wording_ranks_messages(older, newer, winner):
    expected = [older, ""] if winner == "older" else ["", newer]
    assert choice.choose([Message(older), Message(newer)], ROOM_FOR_ONE) == expected


@pytest.mark.parametrize(
    ("before", "after", "is_kept"),
    [
        pytest.param([], [], True, id="typed"),
        pytest.param([PASTE_BEGIN], [PASTE_END], False, id="pasted"),
        pytest.param([PASTE_BEGIN, PASTE_END], [], True, id="typed after a paste"),
    ],
)
def test_a_firm_word_counts_for_less_than_plain_words_if_it_was_pasted(before, after, is_kept):
    lines = [*before, "Never round an amount up.", *CODE * 20, *after]
    older, newer = choice.choose([Message(PLAIN), Message("\n".join(lines))], ROOM_FOR_ONE)
    assert (bool(older), bool(newer)) == (not is_kept, is_kept)


@pytest.mark.parametrize(("lines_before", "is_kept"), [(0, True), (40, False)])
def test_the_middle_of_a_very_long_message_is_taken_for_a_paste(lines_before, is_kept):
    lines = CODE * 80
    lines.insert(lines_before, "Dates are in the ISO form.")
    older, newer = choice.choose([Message(PLAIN), Message("\n".join(lines))], ROOM_FOR_ONE)
    assert (bool(older), bool(newer)) == (not is_kept, is_kept)


def answered(text):
    return [Entry("prompt", text), Entry("reply", "Done.")]


def weighed(journal):
    story = Story(journal)
    return choice.messages_of(story, {words: words.entry.text for words in story.words}, [])


def carried(text, about):
    return [Entry("prompt", text, about).changed(origin="earlier")]


@pytest.mark.parametrize(
    ("journal", "weight"),
    [
        pytest.param(answered(PLAIN), 0, id="an answered request"),
        pytest.param([Entry("prompt", PLAIN)], 2, id="an open request"),
        pytest.param([Entry("answer", PLAIN, "Which unit?")], 2, id="an answer"),
        pytest.param([Entry("rejection", PLAIN, "an edit")], 2, id="a rejection"),
        pytest.param(carried(PLAIN, "open"), 2, id="a request that was left open"),
    ],
)
def test_what_became_of_the_words_weighs_them(journal, weight):
    assert [message.weight for message in weighed(journal)] == [weight]


@pytest.mark.parametrize("kind", ["answer", "rejection"])
def test_what_settled_a_question_beats_a_newer_plain_request(kind):
    journal = [Entry(kind, PLAIN, "Which unit?"), *answered("Dates are in the ISO form.")]
    messages = weighed(journal)
    assert choice.choose(messages, ROOM_FOR_ONE + len("Which unit?")) == [PLAIN, ""]


@pytest.mark.parametrize(("room", "expected"), [(36, [True, False]), (20, [False, False])])
def test_a_permission_never_comes_without_its_job(room, expected):
    messages = [Message("Add a page for the cart."), Message("You may push.", weight=5, jobs=(0,))]
    assert [bool(text) for text in choice.choose(messages, room)] == expected


def test_a_short_paste_counts_for_less_than_older_words_that_were_typed():
    typed = "Dates are in the ISO form, with the time zone of the warehouse at the end."
    pasted = f"{PASTE_BEGIN}\nRound amounts down.\n{PASTE_END}"
    assert choice.choose([Message(typed), Message(pasted)], len(typed) + 20) == [typed, ""]
