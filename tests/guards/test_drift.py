"""What the request for a checkpoint repeats, and what it no longer does."""

import pytest

from memory_harness.guards.readers import criteria
from memory_harness.memory.decisions.facts import DecisionFacts

DECIDE = ("decide", "Sessions in SQLite", "--why", "One file", "--rejected", "Redis: a service")
CRITERIA = ("Sessions are kept in Redis", "Login takes one step")


def request(agent):
    asked = agent.read(tokens=130_000).context
    assert "a good time for a checkpoint" in asked
    return asked


def start_task(box):
    box.cli("task", "add", "Login", *(word for one in CRITERIA for word in ("--accept", one)))
    box.cli("task", "start", box.json("task", "list")[0]["id"])


def test_a_finished_goal_is_not_repeated(agent):
    agent.run("checkpoint", "--finished")
    assert "Goal" not in request(agent)


def test_the_goal_of_a_merged_branch_is_not_repeated(box, agent):
    box.sh("git switch -qc cart")
    box.cli("checkpoint", "--goal", "Add the cart")
    box.commit()
    box.sh("git switch -q main && git merge -q cart")
    assert "Add the cart" not in request(agent)


@pytest.mark.parametrize("source", ["task", "requirements"])
def test_a_criterion_that_a_later_decision_replaced_is_not_repeated(box, agent, source):
    if source == "task":
        start_task(box)
    else:
        box.write("REQUIREMENTS.md", "# Needs\n\n" + "".join(f"- {one}\n" for one in CRITERIA))
        box.commit()
    box.cli(*DECIDE)
    asked = request(agent)
    assert "Redis" not in asked and "Sessions in SQLite" in asked
    assert "Goal: Ship the shop." in asked and "Login takes one step" in asked


def test_an_earlier_decision_replaces_no_criterion(box, agent):
    box.write("DECISIONS.md", "## D-1: Sessions in SQLite (2020-01-01)\n- Rejected: Redis: no\n")
    start_task(box)
    asked = request(agent)
    assert "kept in Redis" in asked and "SQLite" not in asked


@pytest.mark.parametrize(
    ("criterion", "title", "rejected", "expected"),
    [
        ("Totals are rounded half-up", "Banker's rounding", "Round half up", True),
        ("Exports are CSV files", "Export as Parquet", "CSV", True),
        ("会话存入内存缓存", "改用数据库", "内存缓存", True),
        ("Totals are rounded once", "Banker's rounding", "Round half up", False),
        ("Runs without Redis", "Sessions in SQLite", "Redis", False),
        ("It doesn't need Redis", "Sessions in SQLite", "Redis", False),
        ("Sessions move from Redis to SQLite", "Sessions in SQLite", "Redis", False),
        ("Sessions expire", "Sessions in SQLite", "The sessions", False),
    ],
)
def test_a_criterion_is_replaced_if_it_asks_for_what_was_rejected(
    criterion, title, rejected, expected
):
    decision = DecisionFacts("DECISIONS.md", title=title, rejected=[rejected])
    assert criteria.replaced_by(criterion, decision) == expected
