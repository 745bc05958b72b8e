"""What `forget` does about rules, which are kept in more places than the project's files."""

import pytest

RULES = ".agent-memory/RULES.md"


def forget(box):
    return box.cli("forget", "--matching", "Zebrafish", "--yes")


def holders(box):
    return box.sh("grep -rli zebrafish . ~/.config || true")


@pytest.mark.parametrize("place", ["--local", "--user"])
def test_a_personal_file_of_rules_is_named_and_left(box, place):
    box.cli("rule", "add", "Bill Zebrafish first", place)
    assert "RULES.md" in forget(box)
    assert "Zebrafish" in box.cli("rule", "list")


@pytest.mark.parametrize("instead", ["", "- Bill them first [R-aaaaaa]\n"])
def test_once_it_is_out_of_the_file_no_copy_of_a_committed_rule_is_left(agent, instead):
    box = agent.box
    box.write(RULES, "- Tabs\n- Bill Zebrafish first [R-aaaaaa; command: `bill`]\n")
    agent.commit()
    agent.prompt()
    box.cli("rule", "add", "Another")
    assert "record.json" in holders(box)
    box.write(RULES, f"- Tabs\n{instead}")
    assert "also in" not in forget(box) and holders(box) == ""


def test_a_rule_of_another_branch_is_named_by_its_id(box):
    box.sh("git checkout -qb cart")
    box.cli("rule", "add", "Bill Zebrafish first")
    box.commit()
    box.sh("git checkout -q main")
    rule = box.json("rule", "list")[-1]
    assert rule["id"] in forget(box)
    box.cli("rule", "drop", rule["id"])
    assert "also in" not in forget(box) and holders(box) == ""
