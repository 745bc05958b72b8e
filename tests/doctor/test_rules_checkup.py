import pytest

from memory_harness.doctor import memory_checkup, rules_checkup
from memory_harness.rules import reading

RULES = ".agent-memory/RULES.md"


def details(box):
    return [found.detail for found in memory_checkup.examine(box.project) if found.level != "ok"]


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("Amounts are whole cents", "All amounts are always whole cents", True),
        ("Write JSON keys in snake_case", "Write JSON keys in camelCase", True),
        ("Never amend commits", "Never amend any commits [command: `git commit --amend`]", True),
        ("Amounts are whole cents", "Dates are in UTC", False),
        ("It is generated code [edit: `a.py`]", "It is generated code too [edit: `b.py`]", False),
        ("!!!", "???", False),
    ],
)
def test_near_twins(one, other, expected):
    rules = reading.in_text(f"- {one}\n- {other}\n", "").rules
    assert bool(list(rules_checkup.near_twins(rules))) == expected


def test_twins_are_found_across_places_and_only_warned_of(box):
    box.cli("rule", "add", "Amounts are whole cents")
    box.cli("checkpoint", "--constraint", "Amounts are always whole cents")
    (finding,) = [found for found in box.json("doctor")["findings"] if found["check"] == "rules"]
    assert finding["level"] == "warning" and finding["detail"].count("whole cents") == 2


def test_a_thousand_twins_are_not_all_named(box):
    box.write(
        RULES, "".join(f"- Keep the module number {n} free of globals\n" for n in range(1000))
    )
    assert len([detail for detail in details(box) if "much like" in detail]) == 10


def test_a_trigger_that_cannot_be_read_is_named_with_its_line(box):
    box.write(RULES, "# Rules\n\n- No containers [command: `docker`; then: explode]\n")
    (detail,) = details(box)
    assert detail.startswith(f"{RULES}:3") and "explode" in detail


def test_a_path_in_a_trigger_need_not_exist(box):
    box.cli("rule", "add", "Plans stay out of git", "--commit", "docs/plans/today.md")
    assert details(box) == []
