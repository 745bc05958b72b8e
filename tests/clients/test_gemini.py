from tests.support import claude as claude_model
from tests.support.gemini import say, shell, use, write
from tests.support.sandbox import progress

BUNDLE, REFUSAL = "boot bundle", "before you stop"


def test_boot_threshold_pause_stop_refusal_and_release(box, gemini):
    box.cli("install", "--host", "gemini", "--scope", "user")
    edits = [write(f"f{n}.py", tokens=320_000) for n in range(8)]
    stubborn = [reply for _ in range(6) for reply in (say(), shell())]
    sent = gemini.run(shell(tokens=310_000), *edits, *stubborn)
    assert sent.new[0].count(BUNDLE) == 1 and "Write the cart." in sent.new[0]
    assert sent.told("a good time for a checkpoint") == [2]
    assert sent.told("edits are paused") == [6, 7, 8] and (box.root / "f7.py").exists()
    assert len(sent.told(REFUSAL)) == 3 and box.verdicts("stop") == ["refuse"] * 3 + ["release"]


def test_the_bundle_returns_after_compression(box, gemini):
    first_turn = [shell(), shell(), write("cart.py"), say()]
    second_turn = [
        write("PROGRESS.md", progress("Newest.")),
        shell(tokens=530_000),
        shell(),
        shell(),
    ]
    sent = gemini.run(*first_turn, *second_turn, shell("git add -A && git commit -qm x"))
    again = sent.compacted_at + 1
    assert BUNDLE not in sent.whole[sent.compacted_at] and sent.told(BUNDLE) == [0, again]
    assert "Newest." in sent.new[again] and box.verdicts("stop") == ["refuse", "allow"]


def test_the_first_prompt_survives_a_resume(gemini):
    gemini.run(prompt="Remember the kestrel")
    sent = gemini.run(prompt="again", arguments=("--resume", "latest"))
    assert "Remember the kestrel" in sent.whole[0] and sent.whole[0].count(BUNDLE + ":") == 1


def test_recall_and_guards_arrive(box, gemini):
    box.write(".agent-memory/boot/90-freeze.md", "- `db/` is applied")
    box.write(".agent-memory/notes/pay.md", "Stripe webhooks arrive twice -> dedupe.")
    box.write("Makefile", "test:\n\tfalse\n")
    steps = [write("db/a.sql"), use("read_file", file_path="apps.py"), *[shell("cat app.py")] * 3]
    steps += [write("a.py"), shell("make test"), say("All tests pass.")]
    sent = gemini.run(*steps, prompt="Handle the Stripe webhook")
    assert "twice -&gt; dedupe" in sent.new[0] and "stands for the plain character" in sent.new[0]
    assert "is frozen" in sent.new[1] and "nearest real paths: app.py" in sent.new[2]
    assert "three times" in sent.new[5] and "the last run failed" in sent.new[8]


def test_an_edit_of_the_rules_is_reported_afterwards(box, gemini):
    sent = gemini.run(write(".agent-memory/RULES.md", "Anything goes."))
    assert "memory-harness restore .agent-memory/RULES.md" in sent.output


def test_a_task_begun_in_claude_code_reaches_codex_and_then_gemini(claude, codex, gemini):
    decide = 'memory-harness decide "Use SQLite" --why Small --rejected "Redis: a service"'
    steps = [claude_model.bash(decide), claude_model.checkpoint("Index the orders table.")]
    claude.run(claude_model.script(*steps, claude_model.commit()), "Start the store.")
    for client in (codex, gemini):
        first = client.run(prompt="continue").new[0]
        assert "Index the orders table." in first and "Rejected: Redis: a service" in first
