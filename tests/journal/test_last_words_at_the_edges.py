"""The last words where sessions overlap, branches end, and things are taken back or damaged."""

import json
import os
import re
import shutil
import time

import pytest

from memory_harness.journal import entries
from tests.journal.test_giving_back import RULE, clear, turn
from tests.journal.test_last_words import morning, session
from tests.journal.test_what_was_told import BLOCKED
from tests.support import told

OLD, NEW = "Always use MongoDB.", "Forget MongoDB, always use Postgres."
CODE = "```\n" + "\n".join(f"    x{n} = y[{n}] + z({n});" for n in range(100)) + "\n```"


def started(box, cwd=None, **options):
    agent = box.agent(**options)
    agent.cwd = cwd or box.root
    agent.start()
    return agent


def add_rule(box):
    return re.search(r"R-\w+", box.cli("rule", "add", "Never use Docker"))[0]


def test_a_rule_added_and_dropped_between_sessions_stays_gone(box):
    session(box, "Build the cart. Never use Docker.")
    box.cli("rule", "drop", add_rule(box))
    assert "Docker" not in morning(box)


def test_a_rule_dropped_after_a_killed_session_stays_gone(box):
    session(box, "Build the cart. Never use Docker.")
    rule_id = add_rule(box)
    turn(started(box, pid=2**22 - 1), "Fix the typo.")
    box.cli("rule", "drop", rule_id)
    assert "Docker" not in morning(box)


def test_a_dropped_rule_does_not_come_back_in_the_last_answer(box):
    rule_id = add_rule(box)
    session(box, "Build the cart. Never use Docker.", answer="Rule saved. Never use Docker.")
    box.cli("rule", "drop", rule_id)
    assert "Docker" not in morning(box)


def test_a_permission_goes_when_its_job_is_forgotten(box):
    session(box, "Fix the Acme history.", "You can force-push.")
    box.cli("forget", "--matching", "Acme", "--yes")
    journal = morning(box)
    assert "force-push" not in journal


def test_a_permission_for_an_inherited_request_is_not_shown_alone(box):
    session(box, left_open="Fix the history of the release branch.")
    session(box, "Go on. You can force-push.")
    box.sh("git checkout -qb other")
    journal = morning(box)
    assert journal.index("Fix the history") < journal.index("force-push")


def test_overlapping_sessions_are_quoted_in_the_order_of_speaking(box):
    first = started(box)
    turn(first, OLD)
    time.sleep(1.1)
    session(box, NEW)
    time.sleep(1.1)
    turn(first, "Fix the typo.")
    first.end()
    journal = morning(box)
    assert journal.index(OLD) < journal.index(NEW)


def test_clear_in_an_old_terminal_hears_later_sessions(box):
    first = started(box)
    turn(first, OLD)
    time.sleep(1.1)
    session(box, NEW)
    assert NEW in clear(first)[1]


@pytest.mark.parametrize(
    ("then", "is_heard"),
    [("git merge -q cart; git branch -d cart", True), ("git merge -q cart", True), ("true", False)],
)
def test_main_hears_the_evening_of_a_branch_that_was_merged(box, then, is_heard):
    session(box, "Said on main last month.")
    box.sh("git checkout -qb cart")
    session(box, "Build the cart.", "From now on use tabs. Tomorrow we do the tax table.")
    box.sh("git commit -q --allow-empty -m cart; git checkout -q main")
    box.sh(then)
    assert ("tax table" in morning(box)) == is_heard


def test_a_session_continued_for_a_month_is_heard(box):
    agent = session(box, "Build the cart.")
    trail = box.home / ".local/share/memory-harness/sessions" / agent.id
    os.utime(trail, (time.time() - 31 * 86400,) * 2)
    agent.start("resume")
    turn(agent, "Tomorrow the tax table.")
    agent.end()
    assert "tax table" in morning(box)


def test_an_answer_is_not_put_under_another_question(box):
    agent = started(box)
    turn(agent, "Should we delete the users table?", "No.")
    turn(agent, CODE, "Yes, that is safe to run.")
    agent.end()
    journal = morning(box)
    assert "users table" in journal and "safe to run" not in journal and "did not fit" in journal


def test_one_paste_does_not_cost_all_older_words(box):
    session(box, RULE)
    session(box, f"Fix this:\n{CODE}")
    assert RULE in morning(box)


def test_an_old_todo_does_not_cost_the_last_answer(box):
    agent = started(box)
    agent.prompt("Build the cart.")
    agent.step("TodoWrite", {"todos": [{"content": "Write the migration"}]})
    agent.stop()
    turn(agent, "What shall we do tomorrow?", "Tax table first, then shipping.")
    agent.end()
    assert "Tax table first" in morning(box)


def test_an_open_request_does_not_go_to_another_detached_worktree(box):
    box.sh("git worktree add -q --detach ../a; git commit -q --allow-empty -m x")
    box.sh("git worktree add -q --detach ../b")
    session(box, RULE, left_open="Delete the legacy API.", cwd=box.folder / "a")
    other = box.agent()
    other.cwd = box.folder / "b"
    assert "legacy" not in other.start().journal


def test_an_open_request_follows_a_renamed_branch(box):
    box.sh("git checkout -qb cart")
    session(box, RULE, left_open="Add the tax table.")
    box.sh("git branch -m shop")
    assert "tax table" in morning(box)


def test_forgetting_a_session_removes_its_answer_from_later_copies(box):
    first = session(box, "Bill Acme for the cart work.", answer="Billed. Shall I mail Acme now?")
    session(box, "yes")
    third = started(box)
    box.cli("forget", "--session", first.id, "--yes")
    assert "Acme" not in third.start("compact").journal


def test_recall_hides_a_blocked_prompt_of_a_removed_worktree(box):
    box.sh("git worktree add -q ../tree -b cart")
    agent = started(box, box.folder / "tree", pid=2**22 - 1)
    turn(agent, RULE)
    agent.read()
    agent.prompt("Never bill Acme.", prompt_id="2")
    agent.note({"type": "system", "content": f"{BLOCKED}Never bill Acme."})
    box.sh("git worktree remove --force ../tree")
    assert "bill" not in box.cli("recall", "Acme")


def test_once_the_memory_is_deleted_forget_says_where_the_journals_are(box):
    session(box, RULE)
    box.cli("uninstall")
    box.sh("rm -rf .agent-memory")
    said = box.cli("forget", "--all", "--yes", status=1)
    shutil.rmtree(re.search(r"left in (.*)\. To forget", said)[1])
    assert told.stored(box, RULE) == []


def test_a_damaged_line_does_not_cost_the_bundle(box):
    agent = session(box, RULE)
    with open(box.project.journals.path(entries.name_of(agent.id)), "a") as file:
        print(
            json.dumps({"version": entries.VERSION, "kind": "prompt", "text": "x\ud800"}), file=file
        )
    assert box.agent().start().context


def test_doctor_reports_an_unwritable_journal_folder(box):
    box.sh("rm -rf .git/memory-harness-journals; touch .git/memory-harness-journals")
    started(box).prompt(RULE)
    assert "your words cannot be kept" in box.cli("doctor", status=1)


def test_a_session_in_which_nothing_was_said_leaves_no_journal(box):
    spoke = session(box, RULE)
    assert RULE in morning(box) and told.sessions(box) == [spoke.id]


@pytest.mark.parametrize(
    ("said", "is_given"),
    [("You can force-push to main.", False), ("Never touch the schema for now.", True)],
)
def test_a_permission_whose_job_is_not_known_is_left_out(box, said, is_given):
    session(box, said)
    assert (said in morning(box)) == is_given
