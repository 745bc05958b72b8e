"""What a new session is told of the sessions before it."""

import json
import os
import random
import re
import time

import pytest

from memory_harness.journal import entries, predecessors
from memory_harness.text import display
from tests.journal.test_giving_back import RULE, chatter, clear, turn
from tests.support import told
from tests.support.sandbox import QuickAgent

PLAN = "Tomorrow we do the tax table, then shipping."
REJECTED = "The user doesn't want to proceed with this tool use. the user said:\n"


def session(box, *prompts, answer="Done.", left_open="", cwd=None):
    agent = box.agent()
    agent.cwd = cwd or box.root
    agent.start()
    for prompt in prompts:
        turn(agent, prompt, answer)
    if left_open:
        agent.prompt(left_open)
    agent.end()
    return agent


def morning(box):
    agent = box.agent()
    journal = agent.start().journal
    agent.end()
    return journal


def quoted(journal):
    """How many characters are not our own: the quoted lines, and the questions in the labels."""
    lines = [line for line in journal.splitlines() if line.startswith((">", "|"))]
    return len("\n".join(lines)) + len("".join(re.findall(r"replying to '(.*)'\):", journal)))


def test_a_session_that_ended_cleanly_passes_on_its_words_and_its_last_answer(box):
    session(box, "Build the cart, and did you add tests?", PLAN, answer="Tax first, then.")
    journal = morning(box)
    today = time.strftime("%Y-%m-%d")
    assert (
        f"[An earlier session, {today}, on branch main]\n"
        f"Answered:\n> Build the cart, and did you add tests?\nAnswered:\n> {PLAN}\n"
    ) in journal
    assert journal.endswith("which is not the user's words:\n| Tax first, then.")
    assert "are finished" in journal and "rule" not in journal.lower()


def test_the_date_is_the_users_own(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "PST8")
        time.tzset()
        day = display.day("2026-03-02T04:00:00Z")
    time.tzset()
    assert (day, display.day("damaged")) == ("2026-03-01", "damaged")


@pytest.mark.parametrize(
    ("host", "more"),
    [("codex", {}), ("gemini", {}), pytest.param("codex", {"transcript_path": None}, id="unsaved")],
)
def test_a_host_with_one_start_hook_gets_them_without_the_new_prompt(box, host, more):
    session(box, RULE)
    fields = {"session_id": host, "cwd": str(box.root), "source": "startup", "prompt": "Hello."}
    fields |= more
    hooks = ["session-start"] if host == "codex" else ["session-start", "prompt"]
    said = "".join(box.agent().send(hook, json.dumps(fields).encode(), host) for hook in hooks)
    assert said.count(RULE) == 1 and "Hello." not in said


def test_older_sessions_fill_the_room_in_order_and_nothing_is_given_twice(box):
    session(box, RULE, "Run the tests.")
    session(box)
    session(box, "Fix the typo.", "Run the tests.")
    agent = box.agent()
    agent.start()
    for _ in range(3):
        agent, journal = clear(agent)
        assert re.findall(r"(?m)^> (.*)", journal) == [RULE, "Fix the typo.", "Run the tests."]
    turn(agent, "Add tax.")
    journal = agent.start("compact").journal
    assert journal.index(RULE) < journal.index("[This session]\nAnswered:\n> Add tax.")


def test_old_words_are_not_given_past_a_later_session_that_did_not_fit(box):
    session(box, "Always use MongoDB.")
    session(box, *(chatter(random.Random(number), 9) for number in range(5)))
    session(box, "Fix the typo.")
    journal = morning(box)
    assert "Fix the typo." in journal and "MongoDB" not in journal


@pytest.mark.parametrize("seed", range(8))
def test_the_quotations_take_at_most_1500_characters_and_have_the_last_exchange(box, seed):
    chance = random.Random(seed)
    for number in range(3):
        agent = box.agent()
        agent.start()
        for _ in range(chance.randint(1, 6)):
            words = chatter(chance, chance.choice([1, 3, 10, 40]))
            words = chance.choice([words, words.replace(". ", ".\n"), "yes"])
            turn(agent, words, f"{chatter(chance, chance.choice([1, 30]))} Go on?")
        agent.prompt(f"Add part {number}. {chatter(chance, chance.choice([0, 60]))}")
        if seed % 2:
            agent.step("ExitPlanMode", {"plan": chatter(chance, 90)}, "User has approved your plan")
        else:
            agent.stop(f"Added. {chatter(chance, 30)} Shall I ship it?")
        agent.end()
    journal = morning(box)
    assert 700 < quoted(journal) <= 1_500 and "> Add part 2." in journal
    assert ("plan that the user accepted" if seed % 2 else "Shall I ship it?") in journal


def test_the_branchs_own_session_comes_first_and_a_new_branch_hears_from_the_clone(box):
    session(box, "Said on main.")
    box.sh("git checkout -qb cart")
    assert "on branch main]\nAnswered:\n> Said on main." in morning(box)
    session(box, "Said on cart.")
    assert re.findall(r"(?m)^> (.*)", morning(box)) == ["Said on main.", "Said on cart."]
    box.sh("git checkout -q main")
    assert re.findall(r"(?m)^> (.*)", morning(box)) == ["Said on main."]


def test_a_session_that_cut_a_branch_is_heard_on_both(box):
    session(box, "Long ago.")
    agent = box.agent()
    agent.start()
    turn(agent, RULE)
    agent.shell("git checkout -qb cart")
    agent.prompt("Add the tax table.")
    agent.end()
    box.sh("git checkout -q main")
    assert RULE in morning(box) and "tax table" not in morning(box)


def test_an_open_request_and_what_was_said_in_its_course_go_only_to_its_own_branch(box):
    agent = box.agent()
    agent.start()
    turn(agent, RULE)
    agent.prompt("Add the tax table.")
    agent.step("Bash", {"command": "ls"}, f"{REJECTED}you may drop the old one")
    agent.step("TodoWrite", {"todos": [{"content": "Write the migration"}]})
    agent.end()
    box.sh("git checkout -qb other")
    journal = morning(box)
    assert RULE in journal and not re.search("tax table|old one|migration", journal)
    box.sh("git checkout -q main")
    assert re.search("UNFINISHED:\n> Add the tax table.*old one.*migration", morning(box), re.S)


def test_a_request_that_another_session_has_taken_up_is_no_longer_called_unfinished(box):
    session(box, left_open="Add the tax table.")
    assert "UNFINISHED" in morning(box)
    first = box.agent()
    first.start()
    first.prompt("Go on.")
    assert "it may be done by now:\n> Add the tax table." in morning(box)
    turn(first, "British spelling throughout")
    first.end()
    journal = morning(box)
    assert journal.count("it may be done by now:\n> Add the tax table.") == 1
    assert "UNFINISHED" not in journal and "British spelling" in journal


def test_a_permission_that_came_before_its_job_is_withheld_with_it(box):
    session(box, "You can force-push this time.", left_open="Fix the history.")
    assert "force-push" in morning(box)
    box.sh("git checkout -qb other")
    assert "force-push" not in morning(box)


def test_a_live_session_is_heard_only_once_it_has_been_left_for_long(box, agent, monkeypatch):
    turn(agent, RULE)
    agent.prompt("Add the tax table.")
    assert morning(box) == ""
    monkeypatch.setattr(predecessors, "_LEFT_OPEN_SECONDS", 0)
    journal = QuickAgent(box).start().journal
    assert RULE in journal and "tax table" not in journal


@pytest.mark.parametrize(
    ("said", "left"),
    [
        ("Never use Docker.", ["[recorded as ID]"]),
        ("From now on, never use `docker`, please", ["[recorded as ID]"]),
        ("Fix the build. Also never use Docker!", ["Fix the build. […] [recorded as ID]"]),
        ("Never use Docker for the tests.", ["Never use Docker for the tests."]),
        ("Never use Docker?", ["Never use Docker?"]),
        ("Use Docker.", ["Use Docker."]),
    ],
)
def test_what_is_already_a_rule_is_not_given_twice(box, said, left):
    agent = box.agent()
    agent.start()
    turn(agent, "Build the cart.")
    turn(agent, said)
    rule_id = re.search(r"R-\w+", box.cli("rule", "add", "Never use Docker"))[0]
    given = [agent.start("compact").journal, agent.fire("subagent-start", agent_id="a").context]
    for text in (*given, clear(agent)[1]):
        assert re.findall(r"(?m)^> (.*)", text.replace(rule_id, "ID")) == ["Build the cart.", *left]


@pytest.mark.parametrize("when", ["in the session", "after it"])
def test_a_dropped_rule_does_not_come_back_as_a_quotation_until_it_is_said_again(box, agent, when):
    agent.prompt("Build the cart. Never use Docker.")
    rule_id = re.search(r"R-\w+", agent.run("rule", "add", "Never use Docker"))[0]
    if when == "after it":
        agent.stop()
        agent.end()
    box.cli("rule", "drop", rule_id)
    if when == "in the session":
        agent.stop()
        agent.end()
    assert "Build the cart." in morning(box) and "Docker" not in morning(box)
    time.sleep(1.1)  # Entries are dated to the second.
    session(box, "Never use Docker.")
    assert "> Never use Docker." in morning(box)


def test_a_journal_outlasts_its_worktree(box):
    box.sh("git worktree add -q ../tree -b cart")
    agent = session(box, f"Bill Acme. {RULE}", left_open="Add tax.", cwd=box.folder / "tree")
    box.sh("git worktree remove --force ../tree")
    assert "on branch cart]\nAnswered:\n> Bill Acme." in morning(box)
    assert RULE in box.cli("journal", "--session", agent.id) and "Add tax" not in morning(box)
    box.cli("forget", "--session", agent.id, "--yes")
    assert morning(box) == "" and told.stored(box, "Acme") == []


@pytest.mark.parametrize("was_killed", [False, True])
def test_with_its_worktree_gone_a_last_prompt_counts_only_if_the_session_ended(box, was_killed):
    box.sh("git worktree add -q ../tree -b cart")
    agent = box.agent()
    agent.cwd = box.folder / "tree"
    agent.start()
    turn(agent, RULE)
    agent.prompt("Add tax.", prompt_id="2")
    agent.note({"type": "user", "promptId": "2", "promptSource": "typed"})
    if not was_killed:
        agent.end()
    box.sh("git worktree remove --force ../tree; git checkout -q cart")
    journal = morning(box)
    assert RULE in journal and ("UNFINISHED:\n> Add tax." in journal) != was_killed


def test_journals_in_the_state_of_any_worktree_move_to_the_clone_whole(box):
    box.sh("git worktree add -q ../tree")
    roots = [box.root, box.folder / "tree"]
    stored = {}
    for number, root in enumerate(roots):
        name = entries.name_of(session(box, f"Words {number}.", cwd=root).id)
        stored[name] = root / ".agent-memory/state" / name
    for name, old_place in stored.items():
        os.replace(box.project.journals.path(name), old_place)
        stored[name] = old_place.read_bytes()
    assert "Words 0." in box.cli("journal")
    assert "Words 0." in morning(box)
    assert {name: box.project.journals.read_bytes(name) for name in stored} == stored
    assert not list(box.folder.glob("*/.agent-memory/state/sessions/*.journal.jsonl"))


def test_with_the_journal_turned_off_nothing_is_given_or_copied(box):
    session(box, RULE)
    box.cli("config", "set", "bundle.requests", "false")
    before = told.stored(box, RULE)
    assert morning(box) == "" and told.stored(box, RULE) == before != []


def test_uninstall_says_how_to_remove_the_journals_if_there_are_any(box):
    assert "forget --all" not in box.cli("uninstall")
    box.cli("install")
    session(box, RULE)
    assert "forget --all" in box.cli("uninstall")


def test_the_marks_at_gaps_count_towards_the_1500_characters(box):
    lines = [f"Never touch part {chr(0x4E00 + n)}.\n    value = compute({n})" for n in range(150)]
    session(box, "\n".join(lines), answer="It is done. " * 50)
    assert 1_300 < quoted(morning(box)) <= 1_500
