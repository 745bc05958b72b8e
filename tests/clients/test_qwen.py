import json
import shlex

import pytest

from tests.support.chat import say, use
from tests.support.qwen import SETTINGS, Qwen, delegate, shell
from tests.support.sandbox import progress

BUNDLE, REFUSAL = "boot bundle:", "before you stop"
COMMAND = "~/.local/share/memory-harness/bin/memory-harness"


@pytest.fixture
def qwen(box):
    box.cli("install", "--host", "qwen")
    box.commit()
    return Qwen(box)


def users_words(box):
    return [entry["text"] for entry in box.json("journal")["entries"] if entry["by_user"]]


def test_boot_threshold_pause_stop_refusal_and_release(box, qwen):
    box.cli("install", "--host", "qwen", "--scope", "user")
    edits = [qwen.write(f"f{n}.py", tokens=125_000) for n in range(8)]
    stubborn = [reply for _ in range(4) for reply in (say(), shell())]
    sent = qwen.run(shell(tokens=115_000), *edits, *stubborn, prompt="Read @app.py now")
    assert sent.new[0].count(BUNDLE) == 1 and "Write the cart." in sent.new[0]
    assert "memory-recall" in sent.whole[0] and "memory-harness:begin" in sent.whole[0]
    assert sent.told("a good time for a checkpoint") == [2]
    assert sent.told("edits are paused") == [6, 7, 8] and (box.root / "f7.py").exists()
    assert len(sent.told(REFUSAL)) == 3 and box.verdicts("stop") == ["refuse"] * 3 + ["release"]
    assert users_words(box) == ["Read @app.py now"]
    assert "PROGRESS.md is out of date" in sent.output
    assert ".qwen" not in box.sh("git status --porcelain")


def test_the_bundle_and_the_journal_return_after_compaction_and_on_resume(box, qwen):
    steps = [qwen.write("NOTES.md"), shell(f"cat > PROGRESS.md <<E\n{progress('Newest.')}E")]
    steps += [shell(tokens=168_000), shell("sleep 3"), shell("git add -A && git commit -qm x")]
    sent = qwen.run(*steps, prompt="Never touch the kestrel.")
    assert "keep every constraint" in qwen.model.summary_request
    assert sent.compacted_at == 3 and "Write the cart." in sent.whole[2]
    resumed = qwen.run(prompt="again", arguments=["--continue"])
    for request in (sent.whole[-1], resumed.whole[0]):
        system = json.dumps(json.loads(request)[0])
        assert request.count(BUNDLE) == 1 and "Newest." in system and "kestrel" in system


def test_guards_a_subagent_and_the_handoff(box, qwen):
    box.write(".agent-memory/boot/90-freeze.md", "- `db/` is applied")
    box.write(".agent-memory/notes/pay.md", "Stripe webhooks arrive twice -> dedupe.")
    box.write("Makefile", "test:\n\tfalse\n")
    box.commit()
    other = box.agent()  # So that the handoff cannot guess its session.
    other.start()
    other.prompt()
    other.write("tax.py")
    steps = [qwen.write("db/a.sql"), use("read_file", file_path=str(box.root / "apps.py"))]
    steps += [qwen.write(".agent-memory/boot/99-new.md"), delegate(), shell("make test")]
    handoff = shell(f"{COMMAND} handoff --done Cart --next Tax -m 'Add the cart'")
    sent = qwen.run(
        *steps,
        say("All tests pass."),
        handoff,
        subagent=[qwen.write("db/b.sql"), qwen.write("cart.py", tokens=150_000)],
        prompt="Handle the Stripe webhook",
    )
    assert "twice -&gt; dedupe" in sent.new[0] and "stands for the plain character" in sent.new[0]
    assert "is frozen" in sent.new[1] and "nearest real paths: app.py" in sent.new[2]
    assert "is frozen" in qwen.model.to_subagent.new[1] and not (box.root / "db").exists()
    assert not (box.root / ".agent-memory/boot/99-new.md").exists()  # Nobody is there to ask.
    assert "the last run failed" in sent.new[6] and f"{COMMAND} handoff" in sent.new[6]
    assert box.verdicts("stop") == ["guard:claim", "refuse", "allow"]
    assert "request" not in box.verdicts()  # The subagent's context is its own.
    assert box.sh("git show --name-only --format=").split() == ["PROGRESS.md", "cart.py"]
    assert users_words(box) == ["Handle the Stripe webhook"]


def test_another_hooks_reason_is_not_the_users_and_edits_outlive_the_tool(box, qwen):
    data = box.home / ".local/share/memory-harness"
    once = """[ -e ~/once ] || { touch ~/once; echo '{"decision":"block","reason":"Lint it."}'; }"""
    qwen.configure(hooks={"Stop": [{"hooks": [{"type": "command", "command": once}]}]})
    lose_package = shell(f"sed -i 's|^packages=.*|packages=/gone|' {data}/hooks/run.sh")
    steps = [lose_package, qwen.write("a.py"), shell(f"rm -r {data}"), qwen.write("b.py")]
    sent = qwen.run(say(), *steps)
    assert sent.told("Lint it.") == [1] and users_words(box) == ["go"]
    assert (box.root / "a.py").exists() and (box.root / "b.py").exists() and not data.exists()


def test_a_background_agent_is_waited_for_and_a_background_command_is_not(box, qwen):
    log = shlex.quote(str(box.root / ".agent-memory/state/events.jsonl"))
    until = f"until grep -q '%s' {log}; do sleep 0.2; done"
    server = use("run_shell_command", command=until % "release", is_background=True)
    steps = [qwen.write("cart.py"), server, delegate(background=True), say("Waiting.")]
    qwen.run(*steps, subagent=[shell(until % '"stop"')])
    assert box.verdicts("stop")[:5] == ["allow"] + ["refuse"] * 3 + ["release"]
    assert users_words(box) == ["go"]


def test_with_chat_recording_off_the_checkpoint_is_asked_for_once_in_each_cycle(box, qwen):
    general = SETTINGS["general"] | {"chatRecording": False}
    qwen.configure(general=general, privacy={"usageStatisticsEnabled": True})  # The default.
    steps = [shell(tokens=110_000), delegate(), shell(tokens=130_000), shell(tokens=168_000)]
    sent = qwen.run(*steps, shell("sleep 3"), shell(), subagent=[shell(tokens=150_000)])
    assert sent.told("a good time for a checkpoint") == [3] and "at 65%" in sent.new[3]
    assert sent.compacted_at == 4 and users_words(box) == []


def test_with_no_usage_log_either_the_estimate_goes_on_from_the_count_at_a_stop(box, qwen):
    qwen.configure(general=SETTINGS["general"] | {"chatRecording": False})
    long_output = shell("seq 3000", tokens=119_000)
    sent = qwen.run(qwen.write("cart.py"), say(tokens=118_000), long_output)
    assert sent.told("context is estimated at") == [3]
