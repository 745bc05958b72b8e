import shutil

import pytest

from tests.support import claude as claude_model
from tests.support.chat import TOO_LONG, say, use
from tests.support.pi import Pi, shell, write
from tests.support.sandbox import progress

BUNDLE, REFUSAL = "boot bundle", "before you stop"
RULE = "Always keep amounts in cents."
COMMAND = "~/.local/share/memory-harness/bin/memory-harness"


@pytest.fixture
def pi(box):
    return Pi(box)


def said(box):
    entries = box.json("journal")["entries"]
    return [(entry["kind"], entry["text"]) for entry in entries if entry["by_user"]]


def test_in_two_scopes_boot_threshold_pause_refusal_and_release_come_once(box, pi):
    box.cli("install", "--host", "pi", "--scope", "user")
    edits = [write(f"f{n}.py", tokens=61_000) for n in range(8)]
    stubborn = [reply for _ in range(6) for reply in (say(), shell())]
    sent = pi.run(shell(tokens=58_000), *edits, *stubborn, prompt=RULE)
    assert sent.whole[-1].count(BUNDLE + ":") == 1 and "Write the cart." in sent.new[0]
    assert sent.told("a good time for a checkpoint") == [2]
    assert sent.told("edits are paused") == [6, 7, 8] and (box.root / "f7.py").exists()
    assert len(sent.told(REFUSAL)) == 3 and box.verdicts("stop") == ["refuse"] * 3 + ["release"]
    assert said(box) == [("prompt", RULE)] and sent.output.count("Memory Harness") == 2


def test_compaction_waits_for_a_checkpoint_and_the_bundle_follows_at_once(box, pi):
    steps = [write("cart.py"), shell(tokens=85_000), shell(tokens=86_000)]
    steps += [
        write("PROGRESS.md", progress("Newest."), 87_000),
        shell("git add -A; git commit -qm x"),
    ]
    sent = pi.run(*steps, shell(), say(tokens=90_000), prompt=RULE)
    assert box.verdicts("pre-compact") == ["defer", "defer", "allow", "allow"]
    assert sent.whole[4].count(BUNDLE + ":") == 1 and "Write the cart." not in sent.whole[4]
    assert "Newest." in sent.new[4] and f"> {RULE}" in sent.new[4]
    assert len(sent.whole) == 7, "a compaction after the answer costs no request"
    resumed = pi.run(prompt="Go on.", arguments=("--continue",)).whole[0]
    assert resumed.count(BUNDLE + ":") == 1 and "Newest." in resumed


def test_an_overflow_is_never_deferred(box, pi):
    steps = [write("cart.py"), shell(), shell(tokens=82_000), TOO_LONG]
    sent = pi.run(*steps, shell(f"{COMMAND} handoff --done Cart --next Tax -m Cart"), say("Built."))
    assert box.verdicts("pre-compact") == ["release"] and BUNDLE in sent.new[4]
    assert "Built." in sent.output and f"{COMMAND} handoff" in sent.new[0]
    assert box.verdicts("stop") == ["allow"] and box.sh("git status --porcelain") == ""


def test_guards_arrive_and_nothing_is_denied_once_the_tool_has_gone(box, pi):
    box.write(".agent-memory/boot/90-freeze.md", "- `db/` is applied")
    box.write(".agent-memory/notes/pay.md", "Stripe webhooks arrive twice, so dedupe.")
    box.write("Makefile", "test:\n\tfalse\n")
    box.commit()
    data = box.home / ".local/share/memory-harness"
    steps = [write("db/a.sql"), use("read", path="apps.py"), *[shell("cat app.py")] * 3]
    steps += [
        write(".agent-memory/RULES.md"),
        write("a.py"),
        shell("make test"),
        say("All tests pass."),
    ]
    steps += [
        shell(f"sed -i 's|^packages=.*|packages=/gone|' {data}/hooks/run.sh"),
        write("db/b.sql"),
    ]
    sent = pi.run(*steps, prompt="Handle the Stripe webhook")
    assert "so dedupe" in sent.new[0] and "is frozen" in sent.new[1]
    assert "nearest real paths: app.py" in sent.new[2] and "three times" in sent.new[5]
    assert "the last run failed" in sent.new[9] and "restore .agent-memory/RULES.md" in sent.output
    shutil.rmtree(data)
    assert pi.run(write("db/c.sql"), say("Written.")).output == "Written.\n"
    assert box.sh("ls db") == "b.sql\nc.sql\n"


@pytest.mark.parametrize(
    ("version", "denied", "written"),
    [
        (None, [1, 4, 5], "@db/a.sql\n"),  # It takes a path as written.
        ("1.10.0", [2, 3, 4, 5], "types/api.d.ts\n"),  # It drops the @, and makes spaces plain.
    ],
)
def test_the_file_that_is_checked_is_the_one_that_the_client_would_write(
    box, version, denied, written
):
    frozen = ("@types/", "db/", "my notes.md", "Ann’s.md")
    box.write(
        ".agent-memory/boot/90-freeze.md", "".join(f"- `{path}` is done\n" for path in frozen)
    )
    box.write("my notes.md", "old\n")
    box.write("Ann’s.md", "old\n")
    change = [{"oldText": "old", "newText": "new"}]
    sent = Pi(box, version).run(
        write("@types/api.d.ts"),
        write("@db/a.sql"),
        write("my\u3000notes.md"),
        use("edit", path="my\u00a0notes.md", edits=change),
        use("edit", path="Ann's.md", edits=change),
    )
    assert sent.told("is frozen") == denied and box.sh("git diff --stat") == ""
    assert box.sh("git ls-files --others '*.sql' '*.ts'") == written


def test_a_clone_has_one_bundle_and_hears_what_has_changed(box, pi):
    def turn(message):
        return {"type": "prompt", "message": message}, "agent_settled"

    def clone_after_a_change(_):
        box.write("PROGRESS.md", progress("Newest."))
        return {"type": "clone"}

    sent = pi.converse([], turn("One"), (clone_after_a_change, "clone"), turn("Two"))
    forked = pi.run(arguments=("--fork", box.json("journal")["session"])).whole[0]
    for request in (sent.whole[-1], forked):
        assert request.count(BUNDLE + ":") == 1 and request.count("Newest.") == 1


def test_steering_an_abort_a_manual_compaction_and_a_new_session(box, pi):
    compact = {"type": "compact", "customInstructions": "Keep the tax rates."}
    sent = pi.converse(
        [write("cart.py"), shell(), say(), shell("sleep 3"), shell("sleep 60")],
        ({"type": "prompt", "message": "Build the cart."}, "agent_end"),
        ({"type": "get_state"}, "tool_execution_start"),  # The stop has been refused.
        ({"type": "prompt", "message": RULE, "streamingBehavior": "steer"}, "prompt"),
        ({"type": "get_state"}, "tool_execution_end"),
        ({"type": "get_state"}, "tool_execution_start"),  # The model has been given the rule.
        ({"type": "abort"}, "abort"),
        (compact, "compact"),
        (compact, "compact"),
        ({"type": "new_session"}, "new_session"),
        ({"type": "prompt", "message": "Go on."}, "agent_settled"),
    )
    assert box.verdicts("interrupt") == ["interrupted"]
    assert [v for v in box.verdicts("pre-compact") if v != "said"] == ["block", "release"]
    assert "repeat the command now" in sent.output
    assert sent.whole[-1].count(BUNDLE + ":") == 1 and f"> {RULE}" in sent.whole[-1]


def test_a_rule_said_in_claude_code_with_the_work_unfinished_reaches_pi(box, claude, pi):
    steps = claude_model.write("cart.py"), claude_model.bash("touch begun; sleep 60")
    cut_off = claude_model.Interrupt(f"Build the cart. {RULE}", box.root / "begun")
    claude.run(claude_model.script(*steps), cut_off)
    assert RULE not in box.sh("cat PROGRESS.md AGENTS.md")
    first = pi.run(prompt="Continue.").new[0]
    assert f"> Build the cart. {RULE}" in first and "without a handoff" in first
    assert "cart.py" in first
