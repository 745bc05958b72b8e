import subprocess

import pytest

from tests.support.sandbox import progress

UNCOMMITTED = "\n## Uncommitted\n{}\n"


def test_committing_a_checkpoint_does_not_make_it_stale(agent):
    agent.write("cart.py")
    agent.checkpoint()
    agent.commit()
    assert agent.stop().raw == ""


def test_work_after_the_checkpoint_is_stale_even_when_committed(agent):
    agent.checkpoint()
    agent.shell("echo x > late.py && git add -A && git commit -qm late")
    assert "does not cover late.py." in agent.stop().context


def test_work_committed_on_another_branch_is_still_work(agent):
    agent.shell(
        "git checkout -qb f && touch f.py && git add . && git commit -qm f && git checkout -q -"
    )
    assert "does not cover f.py." in agent.stop().context


def test_work_is_seen_in_a_repository_with_no_reflog(box, agent):
    box.sh("git config core.logAllRefUpdates false && rm -r .git/logs")
    agent.shell("touch f.py && git add . && git commit -qm f")
    assert "does not cover f.py." in agent.stop().context


def test_the_agents_files_are_named_apart_from_changes_during_the_turn(agent):
    agent.write("a.py")
    agent.shell("touch $(echo b).py")
    refusal = agent.stop().context
    assert "uncommitted: a.py." in refusal and "commands ran: b.py." in refusal
    assert "git add -A" not in refusal and "push" not in refusal


def test_a_change_during_a_turn_without_shell_is_the_users(box, agent):
    agent.read()
    box.write("app.py", "the user's")
    assert agent.stop().raw == ""


def test_an_mcp_tool_may_have_changed_anything(box, agent):
    box.write("made.py", "x")
    agent.step("mcp__files__write", {})
    assert "made.py" in agent.stop().context


@pytest.mark.parametrize(
    "command",
    [
        "touch app.py",
        "echo x > app.py; git checkout -q app.py",
        "echo x > .claude/settings.local.json",
        "mkdir -p build; echo build > .git/info/exclude; touch build/out",
    ],
)
def test_what_leaves_no_work_behind_is_silent(agent, command):
    agent.shell(command)
    assert agent.stop().raw == ""


def test_an_edit_that_is_put_back_is_no_work(agent):
    agent.write("app.py", "other\n")
    assert agent.stop().context
    agent.write("app.py", "print('shop')\n")
    assert agent.stop().raw == ""


@pytest.mark.parametrize(
    ("before", "command"),
    [
        ("true", "git merge -q other"),
        ("true", "git pull -q . other"),
        ("true", "git switch -q other"),
        ("true", "git checkout other -- PROGRESS.md theirs.py"),
        ("git merge -q other", "git reset -q --soft HEAD~1"),
        ("git checkout other -- . && touch new.py && git stash -qu", "git stash pop -q"),
        ("echo earlier > app.py", "git commit -qam earlier"),
        ("echo earlier > app.py", "git stash -q"),
    ],
)
def test_what_git_brings_is_neither_work_nor_checkpoint(box, before, command):
    box.sh("git checkout -qb other && echo 'Next: other' > PROGRESS.md && echo x > theirs.py")
    box.commit()
    box.sh(f"git checkout -q main && {before}")
    agent = box.agent()
    agent.start()
    agent.prompt()
    agent.shell(command)
    assert agent.stop().raw == "" and box.stored("checkpoint") == []


def test_stashing_ones_own_work_and_popping_it_keeps_it_ones_own(agent):
    agent.write("app.py")
    agent.checkpoint()
    agent.shell("git stash -q")
    agent.shell("git stash pop -q")
    refusal = agent.stop().context
    assert "PROGRESS.md, app.py" in refusal and "does not cover" not in refusal


@pytest.mark.parametrize(
    "rewrite",
    [
        progress(more="\n\n  \n"),
        progress(more="\nLast updated: 2031-04-05 10:30\n"),
        progress().replace("\n", "\r\n"),
        "",
        "# Progress\n\n## Goal\n<!-- Say it. -->\n\n## Next step\n",
    ],
)
def test_a_rewrite_that_says_nothing_new_is_no_checkpoint(box, agent, rewrite):
    agent.write("cart.py")
    agent.write("PROGRESS.md", rewrite)
    assert box.stored("checkpoint") == []
    agent.write("PROGRESS.md", progress())
    assert "does not cover" in agent.stop().context


def test_the_limit_is_per_human_prompt_and_a_notification_resets_nothing(box, agent):
    agent.write("cart.py")
    assert all(agent.stop().context for _ in range(2))
    agent.prompt("<task-notification>done</task-notification>")
    assert agent.stop().context
    assert "after 3 reminders" in agent.stop().notice
    assert box.stored("snapshot")[-1]["changed"] == ["cart.py"]
    agent.prompt("A question?")
    assert agent.stop().raw == ""
    agent.prompt()
    agent.write("tax.py")
    assert "cart.py, tax.py" in agent.stop().context


def test_the_users_edit_of_a_file_the_agent_once_committed_is_theirs(box, agent):
    agent.write("cart.py")
    agent.checkpoint()
    agent.commit()
    agent.stop()
    box.write("cart.py", "the user's")
    agent.prompt()
    agent.write("tax.py")
    assert "cart.py" not in agent.stop().context


def test_a_turn_cut_off_carries_over_the_next_prompt_and_a_clear(box, agent):
    agent.write("cart.py")
    agent.prompt("Wait.")
    agent.end("clear")
    fresh = box.agent()
    fresh.start("clear")
    fresh.prompt()
    assert "cart.py" in fresh.stop().context


def test_a_background_agent_defers_the_gate_but_a_dev_server_does_not(agent):
    agent.write("cart.py", agent_id="a1")
    assert agent.stop(background_tasks=[{"type": "subagent", "status": "running"}]).raw == ""
    agent.prompt()
    assert agent.stop(background_tasks=[{"type": "shell", "status": "running"}]).context


def test_no_refusal_during_a_merge(box, agent):
    box.sh("git checkout -qb other && echo a > app.py && git commit -qam a && git checkout -q -")
    agent.write("app.py", "b\n")
    agent.commit()
    agent.shell("git merge other || true")
    assert agent.stop().raw == ""


@pytest.mark.parametrize(
    ("entry", "passes"),
    [
        ("- `src/cart.py`: the user said not to commit", True),
        ("- src/", True),
        ("- src", True),
        ("- ./src/cart.py.", True),
        ("- 用户要求不提交src/cart.py文件", True),
        ("- .", False),
        ("- `./` and /", False),
        ("- cart.py", False),
        ("- src/cart.pyc", False),
        ("- src/other.py", False),
        ("- nothing in src matters", False),
    ],
)
def test_naming_a_path_as_uncommitted(box, agent, entry, passes):
    agent.write("src/cart.py")
    agent.checkpoint(more=UNCOMMITTED.format(entry))
    reply = agent.stop()
    assert (reply.context == "", "left uncommitted" in reply.notice) == (passes, passes)
    assert ("on purpose: src/cart.py" in box.cli("boot")) == passes


def test_an_uncommitted_entry_counts_if_written_now_but_not_if_inherited(box, agent):
    agent.write("cart.py")
    agent.checkpoint(more=UNCOMMITTED.format("- cart.py"))
    agent.shell("git commit -qm note PROGRESS.md")
    assert agent.stop().context == ""
    box.commit()
    later = box.agent()
    later.start()
    later.prompt()
    later.write("cart.py")
    later.checkpoint(more=UNCOMMITTED.format("- cart.py"))
    assert "cart.py" in later.stop().context


def test_strict_counts_earlier_dirt_and_has_no_way_out(box):
    box.configure('stop.dirty = "strict"')
    box.write("old.py", "earlier")
    agent = box.agent()
    agent.start()
    agent.prompt()
    agent.checkpoint(more=UNCOMMITTED.format("- old.py"))
    assert "Also uncommitted: old.py" in agent.stop().context


def test_dirty_off_leaves_only_the_stale_check(box, agent):
    box.configure('stop.dirty = "off"')
    agent.write("cart.py")
    assert "ommit" not in agent.stop().context
    agent.checkpoint()
    assert agent.stop().raw == ""


def test_a_session_that_only_read_is_asked_but_never_refused(agent):
    assert "checkpoint" in agent.read(tokens=130_000).context
    assert all(agent.read().raw == "" for _ in range(4))
    assert agent.compact("manual").decision == ""
    agent.checkpoint()
    assert agent.stop().raw == ""


def test_two_sessions_are_not_blamed_for_each_others_work(box, agent):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as client:
        other = box.agent(pid=client.pid)
        other.start()
        other.prompt()
        other.write("theirs.py")
        agent.write("ours.py")
        other.checkpoint("Theirs.")
        assert "another session has rewritten" in agent.shell("ls").context
        refusal = agent.stop().context
    assert "does not cover ours.py." in refusal and "theirs.py" not in refusal


def test_the_switch_disables_every_hook(box):
    agent = box.agent(MEMORY_HARNESS="off")
    assert agent.start().raw == agent.write("cart.py", tokens=150_000).raw == agent.stop().raw == ""


@pytest.mark.parametrize(
    "command",
    [
        "git add . && git commit -q --amend --no-edit",
        "git reset -q --soft HEAD~ && git commit -qam one",
    ],
)
def test_amending_and_squashing_are_no_work(agent, command):
    agent.write("cart.py")
    agent.commit()
    agent.checkpoint()
    agent.shell(command)
    assert agent.stop().raw == ""


def test_a_notification_does_not_make_the_users_edits_the_agents(box, agent):
    agent.shell("true")
    agent.stop()
    box.write("app.py", "the user's")
    agent.prompt("<task-notification>")
    agent.shell("true")
    assert agent.stop().raw == ""


def test_edits_not_yet_looked_at_survive_a_stash_and_the_users_stay_theirs(box, agent):
    box.write("mine.py", "the user's")
    agent.stop()
    agent.prompt()
    agent.checkpoint()
    agent.write("app.py")
    agent.shell("git stash -qu")
    agent.shell("git stash pop -q")
    refusal = agent.stop().context
    assert "does not cover app.py." in refusal and "mine.py" not in refusal


def test_a_file_that_the_user_has_since_committed_and_changed_is_theirs(box, agent):
    agent.write("app.py")
    agent.checkpoint(more=UNCOMMITTED.format("- app.py"))
    agent.stop()
    box.commit()
    box.write("app.py", "the user's")
    agent.prompt()
    agent.write("b.py")
    assert "app.py" not in agent.stop().context


def test_a_file_put_back_is_no_work_even_after_a_commit_of_others(agent):
    agent.write("app.py")
    agent.stop()
    agent.write("app.py", "print('shop')\n")
    agent.write("DECISIONS.md")
    agent.commit()
    assert agent.stop().raw == ""


def test_a_pull_over_the_users_dirt_is_no_work(box, agent):
    box.sh("seq 20 > app.py && git commit -qam n && git checkout -qb up && sed -i 1d app.py")
    box.sh("git commit -qam up && git checkout -q main && echo mine >> app.py")
    agent.prompt()
    agent.shell("git pull -q --rebase --autostash . up")
    assert agent.stop().raw == ""


def test_throwing_away_checkpointed_work_makes_the_checkpoint_stale(agent):
    agent.write("cart.py")
    agent.checkpoint(more=UNCOMMITTED.format("- cart.py"))
    agent.stop()
    agent.prompt()
    agent.shell("rm cart.py")
    assert "does not cover cart.py" in agent.stop().context


def test_an_ignored_progress_file_counts_but_is_not_to_be_committed(box, agent):
    box.sh("echo PROGRESS.md > .gitignore && git rm -q --cached PROGRESS.md")
    box.commit()
    agent.write("cart.py")
    assert "uncommitted: cart.py." in agent.stop().context
    agent.shell("echo 'Next: more' > PROGRESS.md; git add .; git commit -qm x")
    assert agent.stop().raw == ""


@pytest.mark.parametrize("between_turns", [False, True])
def test_shell_work_survives_a_stash(agent, between_turns):
    agent.checkpoint()
    agent.shell("echo x >> app.py; touch new.py")
    agent.shell("git stash -qu")
    if between_turns:
        agent.stop()
        agent.prompt()
    agent.shell("git stash pop -q")
    assert "does not cover app.py, new.py." in agent.stop().context


def test_an_uncommitted_entry_lapses_once_the_user_has_committed_it(box, agent):
    for expected in ("left uncommitted", "before you stop"):
        agent.prompt()
        agent.write("app.py")
        agent.checkpoint(more=UNCOMMITTED.format("- app.py"))
        assert expected in agent.stop().raw
        box.commit()


def test_the_users_edit_while_a_background_agent_runs_is_theirs(box, agent):
    agent.shell("ls")
    agent.stop(background_tasks=[{"type": "subagent", "status": "running"}])
    box.write("mine.py", "x")
    agent.prompt()
    assert agent.stop().raw == ""


def test_committing_checkpointed_work_on_a_branch_is_no_work(agent):
    agent.write("app.py")
    agent.checkpoint(more=UNCOMMITTED.format("- app.py"))
    agent.stop()
    agent.prompt()
    agent.shell("git checkout -qb f && git commit -qam x && git checkout -q main")
    assert agent.stop().raw == ""


def test_a_checkpoint_written_by_a_command_that_was_cut_off_counts(box, agent):
    agent.write("cart.py")
    agent.call("Bash", {"command": "write PROGRESS.md; sleep 99"})
    box.write("PROGRESS.md", progress("Cut off."))
    agent.fire("interrupt")
    assert agent.compact("manual").decision == ""
