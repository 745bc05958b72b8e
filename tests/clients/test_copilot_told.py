"""On Copilot CLI, the journal holds what the model was told."""

import json

import pytest

from tests.support import told
from tests.support.chat import say
from tests.support.copilot import Copilot, delegate, shell
from tests.support.terminal import in_terminal
from tests.support.told import ALSO_REGRETTED, BUNDLE, KEPT, LAST, REGRETTED, SECRET


@pytest.fixture
def copilot(box):
    box.cli("install", "--host", "copilot")
    box.commit()
    return Copilot(box)


def add_hook(box, command):
    hooks = {"userPromptSubmitted": [{"type": "command", "bash": command}]}
    box.write(".github/hooks/other.json", json.dumps({"version": 1, "hooks": hooks}))
    box.commit()


def test_a_prompt_that_another_hook_rewrites_is_kept_as_it_was_sent(box, copilot):
    add_hook(box, told.censor(box, {"modifiedPrompt": "Bill the customer first."}))
    sent = copilot.run(shell(), prompt=SECRET)
    assert not sent.told("Acme") and not told.stored(box, "Acme")
    assert told.words(box) == ["Bill the customer first."]


def test_a_blocked_prompt_and_rewinds_are_erased_and_a_fork_inherits_the_rest(box, copilot):
    def rewind(prompts):
        screen.enter("/rewind", "Rewind to a previous point")
        screen.press(*["Down"] * (prompts - 1), "Enter")
        screen.wait_for("Conversation only")
        screen.press("Enter")
        screen.wait_for("Rewound the conversation")

    add_hook(box, told.censor(box))
    copilot.model.script([])
    with in_terminal(copilot, copilot.model.mock, [], "/ commands") as screen:
        screen.enter("Ask Acme.", "No names")
        told.take_turn(box, screen, "Try this.")
        assert copilot.model.sent.whole[-1].count(BUNDLE) == 1
        rewind(1)
        told.take_turn(box, screen, "C-u", KEPT)
        assert copilot.model.sent.whole[-1].count(BUNDLE) == 1
        screen.press(SECRET, "Enter", "", "", "", "")
        for prompt in (REGRETTED, ALSO_REGRETTED):
            told.take_turn(box, screen, prompt)
        assert told.words(box) == [KEPT, REGRETTED, ALSO_REGRETTED]
        rewind(2)
        told.take_turn(box, screen, "C-u", "Go on.")
        screen.enter("/fork", "Forked from")
        screen.press("", "", "")
        told.take_turn(box, screen, LAST)
    assert told.words(box) == [KEPT, "Go on.", LAST] and len(told.sessions(box)) == 2
    assert not told.stored(box, "Acme", "MongoDB", "an index")


def test_what_is_typed_on_a_rejection_is_kept_and_so_is_it_for_a_subagent(box, copilot):
    replies = [shell("touch a.txt"), say(), delegate()]
    copilot.model.script(replies, subagent=[shell("touch b.txt")])
    with in_terminal(copilot, copilot.model.mock, [], "/ commands") as screen:
        for prompt, file, reason in (("Begin.", "a", "Not there."), (LAST, "b", "No new files.")):
            screen.press(prompt, "Enter")
            screen.wait_for(rf"touch {file}\.txt.*Do you want to run")
            told.take_turn(box, screen, "Down", "Down", "Enter", reason)
    assert told.words(box) == ["Begin.", "Not there.", LAST, "No new files."]


def test_the_last_words_outlive_clear(box, copilot):
    copilot.model.script([])
    with in_terminal(copilot, copilot.model.mock, [], "/ commands") as screen:
        told.speak_clear_and_speak(box, screen)
    assert told.is_quoted_once(copilot.model.sent.whole[-1], KEPT)


def test_a_fork_has_one_bundle(box, copilot):
    copilot.model.script([])
    with in_terminal(copilot, copilot.model.mock, [], "/ commands") as screen:
        told.take_turn(box, screen, KEPT)
        screen.enter("/fork", "Forked from")
        screen.press("", "", "")
        told.take_turn(box, screen, LAST)
    assert copilot.model.sent.whole[-1].count(BUNDLE) == 1 and len(told.sessions(box)) == 2
