"""Words come back only if the model had them, with their job, and on their branch."""

import random

import pytest

from memory_harness.journal import entries, erasing
from memory_harness.journal.entry import Entry
from tests.journal.test_giving_back import RULE, chatter, clear, turn
from tests.support import told

ONCE = "You can force-push to main this one time."
BLOCKED = "UserPromptSubmit operation blocked by hook:\nno\n\nOriginal prompt: "


@pytest.fixture
def agent(box):
    agent = box.agent()
    agent.start()
    return agent


def rows(script):
    """`kind:text:about:turn`, one after the other."""
    found = []
    for word in script.split():
        kind, text, about, turn_id = [*word.split(":"), "", "", ""][:4]
        found.append(Entry(kind, text, about).changed(turn=turn_id))
    return found


@pytest.mark.parametrize(
    ("script", "left"),
    [
        ("prompt:a reply:r prompt:b blocked:b", "a r"),
        ("prompt:a reply:r blocked:a", "a r"),
        ("prompt:a reply:r blocked", "a r"),
        ("prompt:a::1 prompt:b::2 blocked::2", "b"),
        ("prompt:a::1 prompt:a::2 blocked:a:2 blocked:a:2", "a"),
        ("prompt:a queued:b queued:c blocked:b", "a c"),
        ("prompt:a::1 reply:r prompt:b::2 answer:x todo:t reply:s prompt:c rewound:b:2", "a r c"),
        ("prompt:a::1 reply:r prompt:a::2 rewound:a:1 rewound:a:1 reply:s", "a s"),
        ("prompt:a::1 queued:b::1 reply:r reply:s prompt:c::3 rewound:b:2", "a c"),
        ("prompt:a reply:r prompt:b reply:s rewound:b:2", "a r"),
        ("prompt:a reply:r rewound:z:9", "a r"),
        ("prompt:a::1 reply:r prompt:b::2 reply:s compact:k rewound:b:2", "a r k"),
    ],
)
def test_a_mark_erases_the_rows_that_it_means_and_no_others(script, left):
    assert " ".join(row.text for row in erasing.applied(rows(script))) == left


def test_a_blocked_prompt_is_hidden_though_its_session_never_fires_another_hook(box):
    agent = box.agent(pid=2**22 - 1)  # No such process: the session has died.
    agent.start()
    turn(agent, RULE)
    agent.read()
    agent.prompt("Never bill Acme.", prompt_id="2")
    assert "Acme" in box.cli("recall", "Acme")
    agent.note({"type": "system", "content": f"{BLOCKED}Never bill Acme."})
    assert "bill" not in box.cli("recall", "Acme") + box.cli("journal")
    assert "Acme" not in agent.fire("subagent-start", agent_id="a").context
    morning = box.agent().start().journal
    assert RULE in morning and "Acme" not in morning
    assert "Acme" not in box.project.journals.read_bytes(entries.name_of(agent.id)).decode()


def test_a_blocked_prompt_leaves_the_search_index_with_the_journal(box, agent):
    turn(agent, RULE)
    agent.prompt("Never bill Acme.", prompt_id="2")
    assert "Acme" in box.cli("recall", "Acme")
    agent.note({"type": "system", "content": f"{BLOCKED}Never bill Acme."})
    agent.prompt("Add tax.", prompt_id="3")
    agent.note({"type": "user", "promptId": "3", "promptSource": "typed"})
    agent.stop(prompt_id="3")
    assert told.stored(box, "Acme") == []
    assert RULE in box.cli("recall", RULE)


@pytest.mark.parametrize("order", ["ours block next", "block ours next", "block next ours"])
@pytest.mark.parametrize("next_prompt", ["Add tax.", "Never bill Acme."])
def test_a_blocked_prompt_goes_whenever_our_hook_heard_it(box, agent, order, next_prompt):
    for event in order.split():
        if event == "ours":
            agent.prompt("Never bill Acme.", prompt_id="1")
        elif event == "next":
            agent.prompt(next_prompt, prompt_id="2")
        else:
            agent.note({"type": "system", "content": BLOCKED})
    agent.note({"type": "user", "promptId": "2", "promptSource": "typed"})
    agent.stop(prompt_id="2")
    stored = entries.read(box.project, agent.id)
    assert [(row.text, row.turn) for row in stored if row.kind == "prompt"] == [(next_prompt, "2")]


@pytest.mark.parametrize("is_written_at_start", [True, False])
def test_a_fork_does_not_hear_again_the_approvals_that_it_has_copied(box, is_written_at_start):
    fork = box.agent()
    if not is_written_at_start:
        fork.start("fork")
        fork.prompt(RULE)
    decision = {"decision": "accept", "source": "user_temporary"}
    content = [{"type": "text", "text": "Never bill Acme."}]
    fork.note({"type": "assistant", "requestSessionId": "parent"})
    fork.note({"type": "user", "permissionDecision": decision, "message": {"content": content}})
    if is_written_at_start:
        fork.start("fork")
        fork.prompt(RULE)
    fork.note({"type": "user", "promptSource": "typed"})
    fork.stop()
    journal = box.cli("journal")
    assert RULE in journal and "Acme" not in journal


def compact_by_hand(agent):
    agent.note({"type": "assistant", "uuid": "b", "parentUuid": "a"})
    agent.compact("manual")


def test_after_a_manual_compaction_the_journal_comes_once_with_the_next_prompt(agent):
    turn(agent, RULE)
    compact_by_hand(agent)
    assert agent.start("compact").journal == ""
    said = agent.prompt("Add tax.").context
    assert f"> {RULE}" in said and "Add tax." not in said
    assert RULE not in agent.read().context + agent.prompt("More.").context


def test_the_journal_comes_again_if_the_prompt_that_it_came_with_was_blocked(agent):
    turn(agent, RULE)
    compact_by_hand(agent)
    agent.start("compact")
    agent.prompt("Bill Acme.", prompt_id="1")
    assert RULE in agent.prompt("Add tax.", prompt_id="2").context


def test_a_prompt_typed_during_a_manual_compaction_does_not_miss_the_journal(agent):
    turn(agent, RULE)
    compact_by_hand(agent)
    assert RULE not in agent.prompt("Add tax.").context
    assert RULE in agent.start("compact").journal


def test_a_turn_that_no_prompt_began_gets_the_journal_at_its_first_step(agent):
    turn(agent, RULE)
    compact_by_hand(agent)
    agent.start("compact")
    assert RULE in agent.read().context


def everywhere(agent):
    """All that is given back: after a compaction, to a subagent, and after each of three clears."""
    given = [agent.start("compact").journal, agent.fire("subagent-start", agent_id="a").context]
    for _ in range(3):
        agent, journal = clear(agent)
        given.append(journal)
    return given


@pytest.mark.parametrize(
    "messages",
    [
        [f"Fix the typo. {ONCE}"],
        [f"Fix the typo. {ONCE} Never touch the tests."],
        ["Fix the typo.", "You can force-push to main, but only now."],
        ["Fix the typo.", "Yes, force-push to main."],
        ["Fix the typo.", "Never touch the tests.", "I authorize a force-push to main."],
        ["Fix the typo.", "允许你 force-push 到 main。"],
        ["Fix the typo.", "Du darfst force-push machen, aber nur jetzt."],
        [f"{chatter(random.Random(1), 9)} Fix the typo. {ONCE} {chatter(random.Random(2), 9)}"],
    ],
)
@pytest.mark.parametrize("later", [0, 30, 150])
def test_a_permission_never_shows_without_its_job_or_as_a_rule(agent, messages, later):
    turn(agent, "Build the cart.")
    for message in messages:
        turn(agent, message)
    turn(agent, f"Add tax. {chatter(random.Random(later), later)}")
    given = everywhere(agent)
    assert later or "force-push" in given[0]
    for text in given:
        assert "Rules that" not in text
        if "force-push" in text:
            assert "Fix the typo." in text and "only for the job that it came with" in text


def test_a_permission_comes_with_a_job_that_was_typed_in_mid_turn(agent):
    agent.prompt("Deploy the shop.", prompt_id="1")
    agent.prompt("Fix the typo.", prompt_id="1")
    agent.read(prompt_id="1")
    agent.stop(prompt_id="1")
    turn(agent, "You can force-push, but only for that.", prompt_id="2")
    for text in everywhere(agent)[1:]:
        assert text.index("Fix the typo") < text.index("force-push")


@pytest.mark.parametrize(
    "rule", ["Always write migrations so that you can roll back.", "Never edit the schema for now."]
)
def test_a_rule_that_reads_like_a_permission_is_not_lost_for_it(agent, rule):
    turn(agent, f"{chatter(random.Random(0), 150)} {rule}")
    assert all(rule in text for text in everywhere(agent))


def test_a_long_row_of_permissions_does_not_crowd_out_the_newest_rule(agent):
    for part in range(12):
        turn(agent, f"You can now go to part {part}, {chatter(random.Random(part), 3)}")
    turn(agent, "Never touch the prod database for now.")
    assert all("Never touch the prod" in text for text in everywhere(agent))


def test_words_typed_on_a_rejection_come_with_their_request(agent):
    turn(agent, "Build the cart.")
    agent.prompt("Fix the typo.")
    denied = "Permission for this tool use was denied. It was rejected. The user said:\n"
    agent.step("Bash", {"command": "git push"}, f"{denied}Only with --force", agent_id="a")
    agent.stop()
    turn(agent, f"Add tax. {chatter(random.Random(0), 150)}")
    for text in everywhere(agent):
        assert text.index("> Fix the typo.") < text.index("> Only with --force")


@pytest.mark.parametrize("switched_by", ["the user", "the agent"])
def test_an_open_request_goes_only_to_the_branch_where_it_was_worked_on(box, agent, switched_by):
    if switched_by == "the user":
        box.sh("git checkout -qb tax")
    agent.prompt("Add the tax table.")
    if switched_by == "the agent":
        agent.shell("git checkout -qb tax")
    agent.fire("interrupt")
    box.sh("git checkout -q main")
    agent.end()
    assert box.agent().start().journal == ""
    box.sh("git checkout -q tax")
    assert "UNFINISHED:\n> Add the tax table." in box.agent().start().journal


def test_an_open_request_does_not_follow_a_clear_onto_another_branch(box, agent):
    turn(agent, RULE)
    agent.prompt("Add the tax table.")
    agent.fire("interrupt")
    box.sh("git checkout -qb other")
    journal = clear(agent)[1]
    assert RULE in journal and "tax table" not in journal
