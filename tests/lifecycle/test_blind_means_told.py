"""Lost, pruned and oversized state is handled, or else the user is told once."""

import os
import signal
import sys
import time

import pytest

from memory_harness.state import kinds
from memory_harness.system import git
from memory_harness.work.work import Work

SESSIONS = ".agent-memory/state/sessions"


@pytest.mark.parametrize(
    ("loss", "told"),
    [
        ("git clean -qfdX", "state is gone"),
        (f"rm {SESSIONS}/*.work.json", "changes is gone or damaged"),
        (f"truncate -s 9 {SESSIONS}/*.work.json", "changes is gone or damaged"),
    ],
)
def test_state_that_is_lost_in_mid_session_is_told_once(box, agent, loss, told):
    agent.write("cart.py")
    box.sh(loss)
    assert told in agent.stop().notice
    assert "gone" not in agent.prompt().notice + agent.stop().notice


def test_a_live_sessions_state_outlasts_any_number_of_others(box, agent, monkeypatch):
    monkeypatch.setattr(kinds, "MOST_SESSIONS", 1)
    agent.write("cart.py")
    box.sh(f"touch -d '40 days ago' {SESSIONS}/*")
    box.agent(pid=1).start()
    box.cli("gc")
    assert "does not cover cart.py" in agent.stop().context


def test_a_very_large_record_of_work_is_still_read(box, agent):
    agent.write("cart.py")
    agent.stop()
    work = Work.load(box.project.store, agent.id)
    work.announced = ["x" * 17_000_000]
    work.save(box.project.store, agent.id)
    assert "does not cover cart.py" in agent.stop().context


def test_one_answer_that_is_too_long_does_not_silence_git(box, monkeypatch):
    repository = box.project.repository
    monkeypatch.setattr(git, "MAX_OUTPUT", 300)
    with pytest.raises(git.GitFault, match="answer is over"):
        repository.grep("e")
    assert repository.head()


def test_a_frozen_file_is_seen_behind_any_number_of_others(box):
    box.write(".agent-memory/boot/90-freeze.md", "- `z.env`\n- `z.lock`\n")
    box.sh("printf '*.o\\nz.env\\n' > .gitignore; touch z.env z.lock $(seq -f %g.o 1100)")
    box.commit()
    agent = box.agent()
    agent.start()
    agent.prompt()
    agent.shell("touch $(seq -f %g.txt 2100); echo a > z.env; echo a > z.lock")
    refusal = agent.stop().context
    assert refusal.count("frozen") == 2 and "z.env" in refusal and "z.lock" in refusal


def test_a_removal_is_found_behind_any_number_of_others(box, agent):
    for number in range(40):
        box.write(f"old/m{number:02}.py", "def total():\n    pass\n")
    box.write("shop.py", "from old.m39 import (\n    total,\n)\n")
    box.commit()
    agent.prompt()
    agent.shell("git rm -rq old")
    assert "`total` from old/m39.py, but it is still used in shop.py" in agent.stop().context


def test_a_command_that_is_killed_in_mid_write_leaves_nothing_that_git_shows(box):
    dying = "import os, sys; os.fsync = lambda _: os.kill(os.getpid(), 9); "
    dying += "from memory_harness.cli.main import main; main(sys.argv[1:])"
    line = f"{sys.executable} -c '{dying}' decide T --why w --rejected r; echo $?"
    assert box.sh(line) == f"{128 + signal.SIGKILL}\n" and box.sh("git status --porcelain") == ""


@pytest.mark.slow
def test_files_past_the_limits_can_be_restored_and_tidied(box):
    box.write("PROGRESS.md", "x\n" * 9_000_000)
    box.cli("restore")
    assert "Ship the shop" in box.read("PROGRESS.md")
    entries = (f"## D-{n}: Choice {n} (2020-01-01)\n- Why: w\n" for n in range(30))
    box.write("DECISIONS.md", "\n".join(entries).replace("w\n", "w" + "\n" * 101_000, 1))
    assert "Moved 10" in box.cli("gc")


def test_a_clock_that_is_set_back_loses_no_checkpoint_or_run(box, monkeypatch):
    ahead = time.time() + 8 * 3600
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: ahead)
        patch.setattr(time, "time_ns", lambda: int(ahead * 1e9))
        box.cli("checkpoint", "--next", "Early")
        box.cli("verify", "--", "true")
    assert "Sealed" in box.cli("checkpoint", "--next", "Late")
    box.cli("verify", "--", "false", status=1)
    assert box.stored("checkpoint")[-1]["next"] == "Late"
    assert box.json("status")["verification"]["exit_code"] == 1


def test_commits_are_recalled_whatever_encoding_git_logs_in(box):
    box.sh("git commit -q --allow-empty -m 'Fix café'; git config i18n.logOutputEncoding latin1")
    assert "Fix café" in box.cli("recall", "fix")


def test_an_escape_character_does_not_reach_the_report(box, agent):
    agent.read(tokens=50_000)
    agent.checkpoint("Add \x1b[31mtax")
    box.cli("report", "--output", os.fspath(box.folder / "page.html"))
    assert "tax" in box.read("../page.html") and "\x1b" not in box.read("../page.html")


def test_shell_work_that_a_stop_could_not_see_is_asked_for_once_git_answers(box, agent):
    agent.prompt()
    agent.shell("echo > cart.py")
    settings = box.read(".git/config")
    box.write(".git/config", "[broken")
    assert "git failed" in agent.stop().notice
    box.write(".git/config", settings)
    agent.prompt()
    assert "does not cover cart.py" in agent.stop().context


def test_many_untracked_files_are_not_put_through_a_slow_filter(box):
    box.write(".git/info/attributes", "*.ipynb filter=strip\n")
    box.sh("git config filter.strip.clean 'echo >> ../filtered; cat'")
    box.sh("for n in $(seq 60); do echo $n > $n.ipynb; done")
    agent = box.agent()
    agent.start()
    agent.shell("echo >> app.py")
    assert "does not cover app.py." in agent.stop().context
    assert not (box.folder / "filtered").exists()


def test_a_file_named_head_hides_no_commit(box):
    box.write("HEAD", "x")
    box.commit()
    agent = box.agent()
    agent.start()
    agent.shell("git checkout -qb t; echo >> app.py; git commit -qam u; git checkout -q main")
    assert "does not cover app.py." in agent.stop().context


def test_a_file_that_git_keeps_with_crlf_is_no_work_when_git_brings_it(box):
    box.write("c.txt", b"one\r\n")
    box.commit()
    box.sh("git config core.autocrlf input; printf 'two\\r\\n' >> c.txt; git stash -q")
    agent = box.agent()
    agent.start()
    agent.shell("git stash pop -q")
    assert agent.stop().context == ""


def test_a_change_to_a_very_large_frozen_file_that_git_ignores_is_seen(box):
    box.write(".gitignore", "data.db\n")
    box.write("data.db", bytes(17 << 20))
    box.cli("freeze", "data.db", "--why", "w")
    box.commit()
    agent = box.agent()
    agent.start()
    agent.prompt()
    agent.shell("echo >> data.db")
    assert "data.db" in agent.stop().context
