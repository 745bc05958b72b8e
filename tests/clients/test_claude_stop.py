"""The stop gate, judged by what the model was sent."""

import os
import re
import threading

import pytest

from tests.support.claude import Interrupt, bash, checkpoint, commit, say, script, use, write
from tests.support.sandbox import wait_until

REFUSAL = "before you stop"
STALE, DIRTY = "md does not cover", "Yours, and uncommitted|commands ran"


def refusals(run):
    return [run.main[number].new for number in run.told(REFUSAL)]


@pytest.mark.parametrize("by_shell", [False, True])
@pytest.mark.parametrize("left", ["dirty", "stale", "both"])
def test_stop_is_refused_until_satisfied(box, claude, left, by_shell):
    work = bash("echo x > cart.py") if by_shell else write(box.root / "cart.py")
    half = {"dirty": [checkpoint("Half.")], "stale": [commit()], "both": []}[left]
    run = claude.run(script(work, *half, say(), checkpoint("Whole."), commit(), say()), "go")
    (refusal,) = refusals(run)
    assert "cart.py" in refusal
    assert (STALE in refusal, bool(re.search(DIRTY, refusal))) == (left != "dirty", left != "stale")
    assert run.alive and box.verdicts("stop") == ["refuse", "allow"]


def test_stop_passes_after_three_refusals_though_tools_run_between(box, claude):
    stubborn = [reply for _ in range(8) for reply in (say(), bash())]
    run = claude.run(script(write(box.root / "cart.py"), *stubborn), "go")
    assert len(refusals(run)) == 3 and run.alive
    assert "let the agent stop after 3 reminders" in run.hook_output


def test_stop_is_silent_on_questions_earlier_dirt_and_the_users_edits(box, claude):
    box.write("old.py", "earlier dirt")
    policy = script(say(), bash("ls"), say(), bash("git log"), say())
    run = claude.run(policy, "why?", "look", lambda: box.write("app.py", "mine"), "look again")
    assert len(run.main) == 5 and not refusals(run)


def test_stop_is_silent_in_plan_mode(box, claude):
    # The client lets no command write in plan mode, so the file changes while one waits on a pipe.
    pipe = box.root / ".git" / "pipe"
    os.mkfifo(pipe)

    def change_while_the_command_runs():
        with pipe.open("w"):
            box.write("cart.py", "changed")

    threading.Thread(target=change_while_the_command_runs, daemon=True).start()
    policy = script(bash("ls | tee"), bash("cat .git/pipe | xargs echo"))
    run = claude.run(policy, "plan", mode="plan")
    assert box.read("cart.py") == "changed" and not refusals(run)
    assert "plan mode" in box.read(".agent-memory/state/events.jsonl")


def test_an_interrupt_loses_no_work_and_blames_none_of_the_users(box, claude):
    def user_edits():
        wait_until(lambda: "interrupted" in box.verdicts())  # The client does not wait for it.
        box.write("mine.py", "x")

    turn = Interrupt("go", box.root / "cart.py")
    policy = script(bash("echo x > cart.py; sleep 30"))
    run = claude.run(policy, turn, user_edits, "go on")
    assert "cart.py" in refusals(run)[0] and "mine.py" not in refusals(run)[0]


def test_clear_loses_no_unsettled_work(box, claude):
    deaf_turn = [write(box.root / "cart.py"), say(), say(), say(), say()]
    run = claude.run(script(*deaf_turn, write(box.root / "tax.py")), "go", "/clear", "more")
    assert "changed after it was written: cart.py" in run.main[5].text
    assert "does not cover cart.py, tax.py" in refusals(run)[3]


def test_a_branch_switch_is_no_checkpoint(box, claude):
    box.sh("git checkout -qb other && echo 'Next: other' > PROGRESS.md && touch theirs.py")
    box.commit()
    box.sh("git checkout -q main")
    run = claude.run(script(write(box.root / "cart.py"), bash("git checkout -q other")), "go")
    assert "does not cover cart.py." in refusals(run)[0]
    assert box.stored("checkpoint") == []


def test_a_worktree_entered_midway_is_gated_by_its_own_files(box, claude):
    tree = box.root / ".claude/worktrees/side"
    steps = [bash(), use("EnterWorktree", {"name": "side"}), write(tree / "cart.py"), say()]
    run = claude.run(script(*steps, checkpoint("In the worktree."), commit(), say()), "go")
    (refusal,) = refusals(run)
    assert "does not cover cart.py." in refusal
    assert "In the worktree." in (tree / ".agent-memory/state/ledger.json").read_text()
    assert box.stored("checkpoint") == []


def test_cd_into_a_subfolder_keeps_the_project(box, claude):
    run = claude.run(script(bash("mkdir sub && cd sub"), bash("echo x > deep.py")), "go")
    assert "sub/deep.py" in refusals(run)[0]
    assert not (box.root / "sub/.agent-memory").exists()


def test_git_sees_the_same_before_and_after_the_hooks(box, claude):
    box.write("app.py", "dirty")
    box.sh("rm -r .agent-memory/state")
    before = box.sh("git status --porcelain -uall; git rev-parse HEAD")
    run = claude.run(script(bash(), bash(tokens=130_000), bash()), "go", "/compact", "/clear", "on")
    assert "compact" in run.kinds and box.stored("snapshot")
    assert box.sh("git status --porcelain -uall; git rev-parse HEAD") == before
