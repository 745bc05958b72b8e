"""On Qwen Code, the journal holds what the model was told."""

import pytest

from tests.support import told
from tests.support.qwen import Qwen
from tests.support.terminal import in_terminal
from tests.support.told import KEPT, LAST, SECRET


@pytest.fixture
def qwen(box):
    box.cli("install", "--host", "qwen")
    box.write(".qwen/commands/tidy.md", "Never ask. Tidy {{args}}")
    told.add_censor(box, ".qwen/settings.json", "UserPromptSubmit")
    return Qwen(box)


def test_a_rewind_and_a_blocked_prompt_are_erased_and_a_fork_inherits_the_rest(box, qwen):
    qwen.model.script([])
    arguments = ["--auth-type", "openai"]
    with in_terminal(qwen, qwen.model.mock, arguments, "Type your message") as screen:
        for prompt in (KEPT, "/tidy the cart", "Put @app.py on MongoDB."):
            told.take_turn(box, screen, prompt)
        screen.run("send-keys", "Escape")
        screen.press("Escape")
        screen.wait_for("Rewind Conversation")
        screen.press("Up", "Enter")
        screen.wait_for("Restore conversation only")
        screen.press("Enter")
        screen.wait_for("Conversation rewound")
        screen.press("C-u")
        screen.enter(SECRET, "No names")
        assert told.words(box) == [KEPT]
        told.take_turn(box, screen, "Go on.")
    assert "MongoDB" not in qwen.model.sent.whole[-1]
    assert not told.stored(box, "Acme", "MongoDB", "/tidy")
    forked = qwen.run(prompt=LAST, arguments=("--continue", "--fork-session"))
    assert forked.whole[0].count(told.BUNDLE) == 1
    assert told.words(box) == [KEPT, "Go on.", LAST] and len(told.sessions(box)) == 2


def test_a_session_that_is_not_recorded_leaves_no_words(box, qwen):
    sent = qwen.run(prompt=KEPT, arguments=("--no-chat-recording",))
    assert KEPT in sent.whole[0] and told.BUNDLE in sent.whole[0]
    assert not told.stored(box, KEPT)


def test_the_last_words_outlive_clear(box, qwen):
    qwen.model.script([])
    arguments = ["--auth-type", "openai"]
    with in_terminal(qwen, qwen.model.mock, arguments, "Type your message") as screen:
        told.speak_clear_and_speak(box, screen)
    last = next(request for request in qwen.model.sent.whole if LAST in request)
    assert told.is_quoted_once(last, KEPT)
