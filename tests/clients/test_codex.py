from tests.support.codex import say, shell, write
from tests.support.sandbox import progress

BUNDLE, REFUSAL = "boot bundle", "before you stop"
COMMAND = "~/.local/share/memory-harness/bin/memory-harness"


def test_boot_threshold_pause_and_compaction(box, codex):
    edits = [write(f"f{n}.py", tokens=60_000) for n in range(8)]
    sent = codex.run(shell(tokens=56_000), *edits, shell(tokens=91_000), shell())
    assert BUNDLE in sent.new[0] and "Write the cart." in sent.new[0] and COMMAND in sent.new[0]
    assert sent.told("a good time for a checkpoint") == [2]
    assert sent.told("edits are paused") == [6, 7, 8] and (box.root / "f7.py").exists()
    assert sent.compacted_at == 10
    assert sent.whole[10].count(BUNDLE) == 1 and "written: f0.py" in sent.whole[10]
    assert len(sent.told(REFUSAL)) == 3 and "Failed" not in sent.output


def test_the_sandbox_forbids_commits_but_our_commands_and_the_way_out_work(box, codex):
    commands = f"{COMMAND} decide T --why w --rejected r && {COMMAND} checkpoint --next Sandboxed"
    way_out = write("PROGRESS.md", progress("Later.", "\n## Uncommitted\n- cart.py: sandbox"))
    steps = [shell("git add cart.py"), shell(f"{commands} && {COMMAND} recall sandboxed"), way_out]
    sent = codex.run(write("cart.py"), say(), *steps, say())
    assert sent.told(REFUSAL) == [2] and "--no-commit" in sent.new[2]
    assert "Read-only file system" in sent.new[3]
    assert "Sealed checkpoint" in sent.new[4] and "PROGRESS.md:" in sent.new[4]
    assert box.stored("checkpoint")[0]["session"] and len(sent.new) == 6


def test_a_large_chinese_bundle_recall_and_guards_arrive(box, codex):
    box.write("PROGRESS.md", "下一步：修好购物车\n" + "\n- 完成了一项工作" * 3_000)
    box.write(".agent-memory/boot/90-freeze.md", "- `db/` is applied")
    box.write(".agent-memory/notes/pay.md", "Stripe webhooks arrive twice.")
    box.cli("decide", "SQLite", "--why", "One file", "--rejected", "Redis")
    steps = [write("db/a.sql"), write("a.py", "import redis"), say("All tests pass.")]
    sent = codex.run(*steps, prompt="Handle the Stripe webhook")
    first = sent.new[0]
    assert "修好购物车" in first and "is applied" in first and "hook_outputs" not in first
    assert "arrive twice" in first and "memory-handoff" in first
    assert "is frozen" in sent.new[1] and "which a decision rejected" in sent.new[2]
    assert "You said that the tests pass" in sent.new[3]


def test_doctor_agrees_with_the_client_about_approval(box, codex):
    assert not codex.run(approved=False).told(BUNDLE)
    assert "not approved: SessionStart" in box.cli("doctor", status=1)
    listed = codex.hooks()
    assert listed["warnings"] == []
    with codex.config.open("a") as config:  # What the client writes when its user approves.
        for hook in listed["hooks"]:
            config.write(f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')
    assert codex.run(approved=False).told(BUNDLE) == [0]
    assert "not approved" not in box.cli("doctor")
    box.sh("sed -i 's/120/121/' .codex/hooks.json")
    starts = box.verdicts("session-start")
    assert codex.run(approved=False).told(BUNDLE) == [0]  # The prompt's hook stands in.
    assert box.verdicts("session-start") == starts
    assert "not approved: SessionStart\n" in box.cli("doctor", status=1)


def test_in_a_linked_worktree_doctor_goes_by_the_main_checkout_as_the_client_does(box, codex):
    box.sh("git worktree add -q ../linked")
    main, box.root = box.root, box.folder / "linked"
    assert "not approved" in box.cli("doctor", status=1)
    listed = codex.hooks()["hooks"]
    with codex.config.open("a") as config:
        for hook in listed:
            config.write(f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')
    assert codex.run(approved=False).told(BUNDLE) == [0]
    assert "not approved" not in box.cli("doctor")
    (main / ".codex/hooks.json").unlink()
    assert not codex.run(approved=False).told(BUNDLE)
    assert "takes a worktree's hooks from" in box.cli("doctor", status=1)
