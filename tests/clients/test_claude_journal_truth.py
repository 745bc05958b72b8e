"""On the real client, the journal holds what the model was told, and nothing else."""

import json
import time

import pytest

from tests.support import told
from tests.support.claude import bash, delegate, say, script
from tests.support.sandbox import wait_until
from tests.support.screen import on_screen

RULE = "Keep amounts in cents."
REGRETTED = "Always use MongoDB."
PRIVATE = "Never bill Acme twice."
QUIETLY = {
    "decision": "block",
    "reason": "private",
    "hookSpecificOutput": {"hookEventName": "UserPromptSubmit", "suppressOriginalPrompt": True},
}
BLOCKS = {"by its exit code": "exit 2", "without showing it": f"echo '{json.dumps(QUIETLY)}'"}


def add_privacy_hook(box, block="exit 2"):
    box.write("../private.sh", f"if grep -q Acme; then {block}; fi")
    settings = json.loads(box.read(".claude/settings.json"))
    handler = {"type": "command", "command": f"sh {box.folder}/private.sh"}
    settings["hooks"]["UserPromptSubmit"].append({"hooks": [handler]})
    box.write(".claude/settings.json", json.dumps(settings))


def stored(box):
    places = [box.root / ".agent-memory", box.home / ".local/share/memory-harness/sessions"]
    places += box.root.glob(".git/memory-harness*")
    paths = (path for place in places for path in place.rglob("*") if path.is_file())
    return b"\n".join(path.read_bytes() for path in paths).decode(errors="replace")


def two_turns(claude):
    """The session's id, and that of the answer before the regretted prompt."""
    run = claude.run(script(), RULE, REGRETTED)
    first_answer = next(event for event in run.events if event["type"] == "assistant")
    return run.results[0]["session_id"], first_answer["uuid"]


@pytest.mark.parametrize("block", BLOCKS)
def test_a_prompt_that_another_hook_blocked_never_reaches_the_model(box, claude, block):
    add_privacy_hook(box, BLOCKS[block])
    run = claude.run(script(), PRIVATE, RULE, PRIVATE, "Add tax.", "/compact", PRIVATE, "Go on.")
    assert f"> {RULE}\nAnswered:\n> Add tax." in run.after_compaction.text
    assert not [request for request in run.requests if "Acme" in request.text]
    assert "Acme" not in stored(box)


def test_a_blocked_last_prompt_is_no_unfinished_request(box, claude):
    add_privacy_hook(box)
    claude.run(script(), RULE, PRIVATE)
    assert "Acme" not in claude.run(script(), "Hello.").main[0].text + stored(box)


@pytest.mark.parametrize("between", [(), ("Add tax.",)])
def test_resuming_at_an_earlier_message_takes_back_what_followed(box, claude, between):
    session, answer = two_turns(claude)
    resume = ("--resume", session, "--resume-session-at", answer)
    run = claude.run(script(), *between, "/compact", "Go on.", arguments=resume)
    sent = run.after_compaction.text
    assert sent.count(f"> {RULE}") == 1 and "MongoDB" not in sent + stored(box)


@pytest.mark.parametrize("between", [(), ("Add tax.",)])
@pytest.mark.parametrize("how", ["by id", "the latest", "at an earlier message"])
def test_a_fork_inherits_as_much_as_it_copied(box, claude, how, between):
    session, answer = two_turns(claude)
    arguments = {
        "by id": ("--resume", session),
        "the latest": ("--continue",),
        "at an earlier message": ("--resume", session, "--resume-session-at", answer),
    }[how]
    turns = (*between, "/compact", "Go on.")
    sent = claude.run(script(), *turns, arguments=(*arguments, "--fork-session")).after_compaction
    assert sent.text.count(f"> {RULE}") == 1
    assert ("MongoDB" in sent.text) == (how != "at an earlier message")
    assert REGRETTED in box.cli("journal", "--session", session)


def test_the_journal_comes_again_if_the_turn_that_brought_it_is_taken_back(box, claude):
    first = claude.run(script(), RULE, "/compact", REGRETTED)
    (transcript,) = box.home.glob(".claude/projects/*/*.jsonl")
    rows = map(json.loads, transcript.read_text().splitlines())
    regretted = next(row for row in rows if row.get("message", {}).get("content") == REGRETTED)
    session = first.results[0]["session_id"]
    resume = ("--resume", session, "--resume-session-at", regretted["parentUuid"])
    run = claude.run(script(bash("sleep 0.3")), "Add tax.", arguments=resume)
    assert run.main[-1].text.count(f"> {RULE}") == 1 and "MongoDB" not in run.main[-1].text


@pytest.mark.parametrize(
    "options",
    [
        {"arguments": ("--no-session-persistence",)},
        {"env": {"CLAUDE_CODE_SKIP_PROMPT_HISTORY": "1"}},
    ],
)
def test_a_session_that_the_client_does_not_save_leaves_no_words(box, claude, options):
    policy = script(bash("python3 -B -m unittest Acme"), *[bash("echo Acme")] * 3, say("Acme."))
    run = claude.run(policy, PRIVATE, **options)
    assert "boot bundle" in run.main[0].text and len(run.main) == 5
    assert not list(box.home.glob(".claude/projects/*/*.jsonl"))
    assert "Acme" not in stored(box)


def answered(claude, screen, words):
    before = len(claude.requests)
    screen.press("C-u", words, "Enter")
    wait_until(lambda: any(r.kind in ("main", "compact") for r in claude.requests[before:]))
    time.sleep(2)  # The client takes no command until its hooks have run.


def go_back(screen, prompts, choice=0):
    screen.press("C-u", "/rewind", "Enter", "", *["Up"] * prompts, "Enter")
    screen.wait_for("Never mind")
    screen.press(*["Down"] * choice, "Enter", "", "")


def test_on_screen_a_rewind_takes_words_back_and_a_partial_summary_does_not(box, claude):
    with on_screen(claude, "") as screen:
        for words in (RULE, REGRETTED, "Never push."):
            answered(claude, screen, words)
        go_back(screen, 2)
        answered(claude, screen, "Never push.")
        go_back(screen, 1, choice=1)
        wait_until(lambda: any(request.kind == "compact" for request in claude.requests))
        time.sleep(2)
        answered(claude, screen, "Add tax.")
    said = [row["text"] for row in box.json("journal")["entries"] if row["by_user"]]
    assert said == [RULE, "Never push.", "Add tax."]


def test_on_screen_another_branchs_memory_comes_again_if_its_prompt_is_rewound(box, claude):
    box.cli("config", "set", "memory.per_branch", "true")
    box.commit()
    with on_screen(claude, "") as screen:
        told.take_turn(box, screen, "One")
        box.sh("git switch -qc tax")
        box.cli("checkpoint", "--next", "Round the tax.")
        box.commit()
        told.take_turn(box, screen, "Two")
        go_back(screen, 1)
        claude.policy = script(bash("true"))
        told.take_turn(box, screen, "C-u", "Three")
    sent = [request.text for request in claude.requests if request.kind == "main"]
    assert "Round the tax." in sent[1]
    assert sent[-1].count("Round the tax.") == 1


def test_on_screen_a_prompt_blocked_in_mid_turn_goes_and_a_subagents_rejection_stays(box, claude):
    add_privacy_hook(box)
    waiting = bash("until [ -e ../go ]; do sleep 0.2; done")
    claude.policy = script(waiting, say("Waited."), delegate(), subagent=[bash("touch ../above")])
    with on_screen(claude, "--permission-mode default --allowedTools 'Bash(sleep*)'") as screen:
        answered(claude, screen, "Wait.")
        screen.press(PRIVATE, "Enter", "", "C-u", RULE, "Enter", "")
        box.write("../go", "")
        screen.wait_for("Waited")
        assert "Acme" not in box.cli("journal") + box.cli("recall", "bill twice")
        screen.enter("Get help.", "touch ../above")
        screen.press("Up", "Tab", "nothing goes above the project", "Enter")
        wait_until(lambda: "nothing goes above" in box.cli("journal"))
    assert RULE in box.cli("journal") and "Acme" not in stored(box)
