"""On Codex, the journal holds what the model was told."""

import contextlib

import pytest

from tests.support import clients, told
from tests.support.codex import shell
from tests.support.terminal import in_terminal
from tests.support.told import ALSO_REGRETTED, BUNDLE, KEPT, LAST, REGRETTED, SECRET


@contextlib.contextmanager
def on_screen(codex):
    arguments = ["--dangerously-bypass-hook-trust"]
    with in_terminal(codex, codex.mock, arguments, "Use existing model") as screen:
        screen.press("Down", "Enter")
        screen.wait_for("Ask Codex")
        yield screen


def test_a_blocked_prompt_is_erased_and_a_fork_inherits_the_rest(box, codex):
    told.add_censor(box, ".codex/hooks.json", "UserPromptSubmit")
    codex.run(prompt=KEPT)
    (parent,) = told.sessions(box)
    assert codex.run(prompt=SECRET, arguments=("resume", parent)).whole == []
    assert not told.stored(box, "Acme")
    codex.run(prompt=LAST, arguments=("fork", parent))
    assert (told.words(box), told.words(box, parent)) == ([KEPT, LAST], [KEPT])


def test_an_ephemeral_session_leaves_no_words(box, codex):
    sent = codex.run(prompt=SECRET, arguments=("--ephemeral",))
    assert SECRET in sent.whole[0] and BUNDLE in sent.whole[0]
    assert not told.stored(box, "Acme")


def test_of_what_is_typed_in_mid_turn_only_the_blocked_part_is_erased(box, codex):
    told.add_censor(box, ".codex/hooks.json", "UserPromptSubmit")
    codex.replies, codex.sent = [shell("sleep 6")], clients.Sent()
    with on_screen(codex) as screen:
        screen.enter("Begin.", "Running")
        told.take_turn(box, screen, SECRET, "Enter", KEPT)
        told.take_turn(box, screen, LAST)
    assert KEPT in codex.sent.whole[-1] and "Acme" not in codex.sent.whole[-1]
    assert told.words(box) == ["Begin.", KEPT, LAST] and not told.stored(box, "Acme")


def test_a_rewind_erases_turns_at_once_and_one_to_the_start_brings_the_bundle_again(box, codex):
    def rewind(prompts):
        screen.press("Escape", "", "Escape")
        screen.wait_for("Browsing transcript")
        screen.press(*["Left"] * (prompts - 1), "Enter")

    codex.replies, codex.sent = [], clients.Sent()
    with on_screen(codex) as screen:
        for prompt in (KEPT, REGRETTED, ALSO_REGRETTED):
            told.take_turn(box, screen, prompt)
        rewind(2)
        screen.wait_for("Conversation reverted")
        assert told.words(box) == [KEPT]
        told.take_turn(box, screen, "C-u", LAST)
        assert told.words(box) == [KEPT, LAST] and not told.stored(box, "MongoDB")
        assert codex.sent.whole[-1].count(BUNDLE) == 1 and REGRETTED not in codex.sent.whole[-1]
        rewind(2)
        screen.wait_for(f"› {KEPT} (?!•)")
        told.take_turn(box, screen, "C-u", "Begin again.")
    assert told.words(box) == ["Begin again."] and codex.sent.whole[-1].count(BUNDLE) == 1


def test_a_fork_and_a_resume_get_the_bundle_that_a_compaction_has_just_taken(box, codex):
    codex.replies, codex.sent = [], clients.Sent()
    with on_screen(codex) as screen:
        told.take_turn(box, screen, KEPT)
        screen.enter("/compact", "ompacted")
    (session,) = told.sessions(box)
    for verb in ("fork", "resume"):
        assert codex.run(arguments=(verb, session)).whole[0].count(BUNDLE) == 1, verb


@pytest.mark.parametrize("command", ["/new", "/clear"])
def test_a_new_chat_in_the_same_process_gets_the_last_words(box, codex, command):
    codex.replies, codex.sent = [], clients.Sent()
    with on_screen(codex) as screen:
        told.take_turn(box, screen, KEPT)
        screen.press(command, "Enter")
        if command == "/new":
            screen.wait_for("Where should the new conversation run")
            screen.press("Enter")
        screen.press("")
        told.take_turn(box, screen, LAST)
    assert told.is_quoted_once(codex.sent.whole[-1], KEPT)
