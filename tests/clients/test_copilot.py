import json
import shlex

import pytest

from tests.support.chat import say, use
from tests.support.copilot import Copilot, delegate, patch, shell, write
from tests.support.sandbox import progress

BUNDLE, REFUSAL = "boot bundle:", "before you stop"
COMMAND = "~/.local/share/memory-harness/bin/memory-harness"
HANDOFF = f"{COMMAND} handoff --done Cart --next Tax -m 'Add the cart'"


@pytest.fixture
def copilot(box):
    """The box has Claude Code's hooks too, and the client runs both sets."""
    box.cli("install", "--host", "copilot")
    box.commit()
    return Copilot(box)


def users_words(box):
    return [entry["text"] for entry in box.json("journal")["entries"] if entry["by_user"]]


@pytest.mark.parametrize("also", ["project", "user"])
def test_one_bundle_threshold_pause_stop_refusal_and_release_from_a_subfolder(box, copilot, also):
    box.cli("install", "--host", "copilot", "--scope", also)
    (box.root / "src").mkdir()
    box.sh("sed -i '1a sleep 2' ~/.local/share/memory-harness/hooks/session-start")
    edits = [write(f"f{n}.py", tokens=62_000) for n in range(8)]
    stubborn = [reply for _ in range(4) for reply in (say(), shell())]
    steps = [shell(tokens=55_000), shell(tokens=62_000), *edits, *stubborn]
    sent = copilot.run(*steps, cwd=box.root / "src")
    assert sent.new[0].count(BUNDLE) == 1 and "Write the cart." in sent.new[0]
    assert box.verdicts()[:2] == ["bundle", "said"]  # Though the client runs both hooks at once.
    assert "memory-recall" in sent.whole[0] and "memory-harness:begin" in sent.whole[0]
    assert sent.told("a good time for a checkpoint") == [2]
    assert sent.told("edits are paused") == [6, 7, 8] and (box.root / "src/f7.py").exists()
    assert len(sent.told(REFUSAL)) == 3 and box.verdicts("stop") == ["refuse"] * 3 + ["release"]
    assert users_words(box) == ["go"] and "PROGRESS.md is out of date" in sent.output


def test_in_plan_mode_no_checkpoint_is_asked_for(box, copilot):
    copilot.run(write("cart.py"))
    steps = [shell("sleep 0.5", tokens) for tokens in (62_000, 63_000)]
    sent = copilot.run(*steps, arguments=("--continue", "--plan"))
    assert len(sent.whole) == 3 and not sent.told("a good time for a checkpoint")
    sent = copilot.run(shell(tokens=64_000), arguments=("--continue", "--mode", "interactive"))
    assert sent.told("a good time for a checkpoint")


def test_in_user_scope_the_bundle_and_journal_return_after_compaction_and_on_resume(box, copilot):
    box.cli("uninstall", "--host", "copilot")
    box.cli("install", "--host", "copilot", "--scope", "user")
    box.commit()
    steps = [write("cart.py"), shell(f"cat > PROGRESS.md <<E\n{progress('Newest.')}E")]
    steps += [
        shell(tokens=82_000),
        shell(),
        shell(),
        shell(),
        shell("git add -A; git commit -qm x"),
    ]
    sent = copilot.run(*steps, prompt="Never touch the kestrel.")
    first, again = sent.told(BUNDLE)
    assert first == 0 and sent.whole[0].count(BUNDLE) == 1
    assert len([whole for whole in sent.whole if BUNDLE not in whole]) <= 1
    assert "Newest." in sent.new[again] and "kestrel" in sent.new[again]
    assert sent.whole[-1].count(BUNDLE) == 1 and box.verdicts("stop") == ["allow"]
    resumed = json.loads(copilot.run(prompt="again", arguments=["--continue"]).whole[0])
    assert any(BUNDLE in str(message) and "Newest." in str(message) for message in resumed[:2])


def test_guards_a_subagent_and_the_handoff(box, copilot):
    box.write(".agent-memory/boot/90-freeze.md", "- `db/` is applied")
    box.write(".agent-memory/notes/pay.md", "Stripe webhooks arrive twice -> dedupe.")
    box.write("Makefile", "test:\n\tfalse\n")
    box.write("db/first.sql", "")
    box.commit()
    steps = [write("db/a.sql"), use("view", path=str(box.root / "apps.py"))]
    steps += [write(".agent-memory/boot/99-new.md"), delegate(), shell("make test")]
    sent = copilot.run(
        *steps,
        say("All tests pass."),
        shell(HANDOFF),
        subagent=[write("db/b.sql"), write("cart.py", tokens=70_000)],
        prompt="Handle the Stripe webhook",
    )
    helper = copilot.model.to_subagent
    assert "twice -> dedupe" in sent.new[0]
    assert "is frozen" in sent.new[1] and "nearest real paths: app.py" in sent.new[2]
    assert "is applied" in helper.new[0] and "is frozen" in helper.new[1]
    assert not helper.told(REFUSAL) and box.sh("ls db") == "first.sql\n"
    assert not (box.root / ".agent-memory/boot/99-new.md").exists()  # Nobody is there to ask.
    assert "the last run failed" in sent.new[6] and f"{COMMAND} handoff" in sent.new[6]
    assert box.verdicts("stop") == ["guard:claim", "refuse", "allow"]
    assert "request" not in box.verdicts()  # The subagent's context is its own.
    assert box.sh("git show --name-only --format=").split() == ["PROGRESS.md", "cart.py"]
    assert users_words(box) == ["Handle the Stripe webhook"]


def test_no_machines_prompt_is_the_users_and_a_background_agent_is_waited_for(box, copilot):
    once = """[ -e ~/once ] || { touch ~/once; echo '{"decision":"block","reason":"Lint it."}'; }"""
    box.write(
        ".github/hooks/lint.json",
        json.dumps({"version": 1, "hooks": {"agentStop": [{"bash": once}]}}),
    )
    box.commit()
    log = box.root / ".agent-memory/state/events.jsonl"
    until_second_stop = (
        f"""until [ $(grep -c '"stop"' {shlex.quote(str(log))}) = 2 ]; do sleep 0.2; done"""
    )
    steps = [say(), write("cart.py"), delegate("background"), say("Waiting.")]
    sent = copilot.run(*steps, subagent=[shell(until_second_stop)])
    assert sent.told("Lint it.") == [1] and "has finished processing" in sent.whole[4]
    assert box.verdicts("stop") == ["allow"] * 2 + ["refuse"] * 3 + ["release"]
    assert users_words(box) == ["go"]
    sent = copilot.run(prompt="on", arguments=["--autopilot", "--max-autopilot-continues", "1"])
    assert sent.told("not yet marked the task") == [1] and users_words(box)[-1] == "on"


def test_a_patch_is_checked_and_edits_outlive_the_tool(box, copilot):
    box.cli("freeze", "old.py", "--why", "applied")
    box.commit()
    copilot.env["COPILOT_MODEL"] = "gpt-5.5"
    assert "is frozen" in copilot.run(patch("old.py")).new[1]
    data = "~/.local/share/memory-harness"
    box.sh(f"sed -i 's|^packages=.*|packages=/gone|' {data}/hooks/run.sh")
    copilot.run(patch("a.py"))
    box.sh(f"rm -r {data}")
    copilot.run(patch("b.py"))
    assert box.sh("ls *.py").split() == ["a.py", "app.py", "b.py"]


def test_a_subagents_handoff_finds_the_session(box, copilot):
    other = box.agent()
    other.start()
    other.prompt()
    other.write("tax.py")
    copilot.run(delegate(), subagent=[write("cart.py"), shell(HANDOFF)])
    assert box.sh("git show --name-only --format=").split() == ["PROGRESS.md", "cart.py"]


def test_with_only_claude_codes_hooks_it_gets_the_bundle_and_no_gate(box):
    sent = Copilot(box).run(write("cart.py"))
    assert sent.new[0].count(BUNDLE) == 1 and "Write the cart." in sent.new[0]
    assert (box.root / "cart.py").exists() and not sent.told(REFUSAL)
    assert "Claude Code is not seen to run yet" in box.cli("doctor")
