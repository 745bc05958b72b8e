"""A fork holds one bundle, and knows the memory as it is now."""

import re

import pytest

from memory_harness.messages.bundle_messages import NEWER_BUNDLE
from tests.support import told
from tests.support.claude import script
from tests.support.sandbox import progress
from tests.support.screen import on_screen
from tests.support.terminal import in_terminal
from tests.support.told import BUNDLE


def move_on(box, step):
    box.write("PROGRESS.md", progress(step))
    box.commit()


def holds(request, step):
    """How many bundles it has, and how often the next step."""
    return request.count(BUNDLE), request.count(step)


def test_on_claude_code_a_fork_gets_a_whole_bundle_only_if_it_may_lack_a_part(box, claude):
    def fork(parent, *more):
        run = claude.run(script(), "Go", arguments=("--resume", parent, "--fork-session", *more))
        return run.results[0]["session_id"], run.main[0].text

    first = claude.run(script(), "One")
    answer = next(event["uuid"] for event in first.events if event["type"] == "assistant")
    move_on(box, "Newer.")
    child, sent = fork(first.results[0]["session_id"])
    assert holds(sent, "Newer.") == (1, 1)
    assert holds(fork(child)[1], "Newer.") == (1, 1)
    assert holds(fork(child, "--resume-session-at", answer)[1], "Newer.") == (2, 1)


def test_on_claude_code_a_branch_has_one_bundle_also_after_a_compaction(box, claude):
    with on_screen(claude, "") as screen:
        told.take_turn(box, screen, "One")
        for step, commands in (("Newer.", []), ("Newest.", ["/compact"])):
            for command in commands:
                screen.enter(command, "Compacted")
                told.take_turn(box, screen, "Go on")
            move_on(box, step)
            screen.enter("/branch", "Branched")
            told.take_turn(box, screen, "Two")
            sent = [request for request in claude.requests if request.kind == "main"][-1]
            assert holds(sent.text, step) == (1, 1)


def test_on_codex_a_fork_and_its_fork_have_one_bundle(box, codex):
    codex.run()
    for step in ("Newer.", "Newest."):
        move_on(box, step)
        sent = codex.run(arguments=("fork", box.json("journal")["session"]))
        assert holds(sent.whole[0], step) == (1, 1)


@pytest.mark.parametrize("prompt", ["Mend the cart.", "/srv/cart is broken."])
def test_on_gemini_an_import_and_a_resume_have_one_bundle(box, gemini, prompt):
    """The client replays no prompt that begins with a slash, nor the bundle that came with it."""
    move_on(box, "Use <b> & co.")
    gemini.run(prompt=prompt)
    (transcript,) = box.home.glob(".gemini/tmp/*/chats/*.jsonl")
    session = box.json("journal")["session"]
    move_on(box, "Newer.")
    for arguments in (("--session-file", str(transcript)), ("--resume", session)):
        assert holds(gemini.run(arguments=arguments).whole[0], "Newer.") == (1, 1), arguments


def test_on_gemini_an_update_comes_again_if_a_resume_leaves_out_its_prompt(box, gemini):
    gemini.run()
    move_on(box, "Newer.")
    resume = ("--resume", "latest")
    assert holds(gemini.run(prompt="/srv is full.", arguments=resume).whole[0], "Newer.") == (1, 1)
    sent = gemini.run(arguments=resume).whole[0]
    assert holds(sent, "Newer.") == (2, 1) and NEWER_BUNDLE in sent


def test_on_codex_an_update_comes_again_if_its_turn_is_rewound(box, codex):
    codex.run()
    move_on(box, "Newer.")
    arguments = ["--dangerously-bypass-hook-trust", "resume", *told.sessions(box)]
    with in_terminal(codex, codex.mock, arguments, "Use existing model") as screen:
        screen.press("Down", "Enter")
        screen.wait_for("Ask Codex")
        told.take_turn(box, screen, "Two")
        screen.press("Escape", "", "Escape")
        screen.wait_for("Browsing transcript")
        screen.enter("", "Conversation reverted")
        told.take_turn(box, screen, "C-u", "Three")
    assert holds(codex.sent.whole[-1], "Newer.") == (2, 1)


def fork_of(claude, run, prompt="Go"):
    arguments = ("--resume", run.results[0]["session_id"], "--fork-session")
    return claude.run(script(), prompt, arguments=arguments).main[0].text


def test_a_fork_gets_the_journal_that_a_compaction_owes_and_recalls_nothing_it_has(box, claude):
    box.cli("decide", "Store kestrel amounts in cents", "--why", "Floats", "--rejected", "a: b")
    box.commit()
    parent = claude.run(script(), told.KEPT, "/compact")
    sent = fork_of(claude, parent, "Do we store kestrel amounts in cents?")
    assert holds(sent, f"> {told.KEPT}") == (1, 1)
    assert sent.count("Store kestrel amounts") == 1


def test_a_fork_gets_a_whole_bundle_if_a_rule_has_come_and_gone(box, claude):
    parent = claude.run(script(), "One", lambda: box.cli("rule", "add", "Never use tabs"), "Two")
    assert fork_of(claude, parent).count(BUNDLE) == 1
    box.cli("rule", "drop", re.search(r"R-\w{6}", box.cli("rule", "list"))[0])
    assert NEWER_BUNDLE in fork_of(claude, parent)
