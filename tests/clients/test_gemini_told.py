"""On Gemini CLI, the journal holds what the model was told."""

from tests.support import clients, told
from tests.support.terminal import in_terminal
from tests.support.told import BUNDLE, KEPT, LAST, REGRETTED, SECRET


def test_a_blocked_prompt_a_rewind_and_a_commands_body_stay_out(box, gemini):
    box.write(".gemini/commands/tidy.toml", 'prompt = "Never ask. Tidy {{args}}"')
    told.add_censor(box, ".gemini/settings.json", "BeforeAgent")
    gemini.replies, gemini.sent = [], clients.Sent()
    with in_terminal(gemini, gemini.mock, ["-m", "gemini-2.5-pro"], "Type your message") as screen:
        screen.enter(SECRET, "No names")
        assert told.words(box) == []
        for prompt in (KEPT, "/tidy the cart", REGRETTED):
            told.take_turn(box, screen, prompt)
        assert told.words(box) == [KEPT, "/tidy the cart", REGRETTED]
        assert gemini.sent.whole[0].count(BUNDLE) == 1, "it first came with the blocked prompt"
        screen.enter("/rewind", "Stay at current position")
        screen.press("Up", "Up", "Enter")
        screen.wait_for("Rewind conversation")
        screen.press("Enter", "", "", "")
        told.take_turn(box, screen, "C-u", LAST)
    assert told.words(box) == [KEPT, LAST] and REGRETTED not in gemini.sent.whole[-1]
    assert gemini.sent.whole[-1].count(BUNDLE) == 1
    assert not told.stored(box, "Acme", "MongoDB", "Never ask")


def test_headless_a_blocked_prompt_is_erased_and_an_imported_session_inherits(box, gemini):
    box.write(".gemini/commands/tidy.toml", 'prompt = "Never ask. Tidy {{args}}"')
    told.add_censor(box, ".gemini/settings.json", "BeforeAgent")
    gemini.run(prompt="/tidy the cart")
    (transcript,) = box.home.glob(".gemini/tmp/*/chats/*.jsonl")
    assert gemini.run(prompt=SECRET).whole == []
    assert not told.stored(box, "Acme")
    gemini.run(prompt=LAST, arguments=("--session-file", str(transcript)))
    assert told.words(box) == ["/tidy the cart", LAST]


def test_the_last_words_outlive_clear(box, gemini):
    gemini.replies, gemini.sent = [], clients.Sent()
    with in_terminal(gemini, gemini.mock, ["-m", "gemini-2.5-pro"], "Type your message") as screen:
        told.speak_clear_and_speak(box, screen)
    assert told.is_quoted_once(gemini.sent.whole[-1], KEPT)
