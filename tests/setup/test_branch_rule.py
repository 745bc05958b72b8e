"""The rule that `install` adds where the default branch takes its work by pull request."""

import pytest

from memory_harness.setup import branch_rule

RULES = ".agent-memory/RULES.md"


@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        ("Merge pull request #1 from ann/cart", True),
        ("Add the cart (#12)", True),
        ("Merge branch 'cart' into 'main'", True),
        ("Add the cart (shop/web!12)", True),
        ("Merged in cart (pull request #3)", True),
        ("Pull request #3: Cart", True),
        ("Merged PR 41: Add the cart", True),
        ("Merge pull request 'Cart' (#4) from cart into main", True),
        ("Merge branch 'cart' into main", False),
        ("Merge branch 'main' of example.invalid:shop", False),
        ("Fix #12", False),
        ("Add the cart (fixes #12)", False),
    ],
)
def test_each_sites_subjects_are_known(subject, expected):
    assert branch_rule.are_pull_requests([subject] * 10) == expected


@pytest.mark.parametrize(
    ("merged", "direct", "expected"),
    [(27, 23, True), (3, 1, True), (2, 0, False), (6, 44, False), (0, 0, False)],
)
def test_it_takes_a_good_share_and_more_than_a_few(merged, direct, expected):
    assert branch_rule.are_pull_requests(["Cart (#1)"] * merged + ["Cart"] * direct) == expected


def merge_requests(box):
    box.sh('for n in 1 2 3 4 5; do git commit -q --allow-empty -m "Work (#$n)"; done')


@pytest.fixture
def team(bare):
    merge_requests(bare)
    return bare


def on_branches(box, **where):
    return [rule for rule in box.json("rule", "list", **where) if "branch" in rule["triggers"]]


def fresh_clone(box):
    box.sh("git clone -q . ../clone")
    return box.folder / "clone"


@pytest.mark.parametrize("command", ["install", "install --private", "init"])
def test_it_is_added_once_and_one_line_says_how_to_drop_it(team, command):
    team.sh("git checkout -qb cart")
    said = team.cli(*command.split())
    assert "pull request" not in team.cli(*command.split())
    (rule,) = on_branches(team)
    assert (rule["triggers"], rule["then"]) == ({"branch": ["main"]}, "remind")
    (line,) = [line for line in said.splitlines() if "pull request" in line]
    assert line.endswith(f"memory-harness rule drop {rule['id']}")
    assert (team.sh("git status --porcelain") == "") == ("--private" in command)


def test_a_history_of_direct_commits_gets_none(bare):
    assert "pull request" not in bare.cli("install") and on_branches(bare) == []


@pytest.mark.parametrize("was_committed", [False, True])
@pytest.mark.parametrize("by_hand", [False, True])
def test_once_it_is_gone_no_install_brings_it_back(team, by_hand, was_committed):
    team.cli("install")
    if was_committed:
        team.commit()
    if by_hand:
        team.write(RULES, team.read(RULES).partition("- Work on a feature")[0])
    else:
        team.cli("rule", "drop", on_branches(team)[0]["id"])
    team.commit()
    assert "pull request" not in team.cli("install") + team.cli("init")
    clone = fresh_clone(team)
    said = team.cli("install", cwd=clone)
    assert on_branches(team) == on_branches(team, cwd=clone) == []
    assert team.sh("git status --porcelain", cwd=clone) == ""
    assert ("--branch main" in said) != was_committed  # A suggestion, where git has no trace of it.


def test_deleting_the_whole_file_does_not_bring_it_back(team):
    team.cli("install", "--private")
    team.sh("rm .agent-memory/private/RULES.md")
    team.cli("install", "--private")
    assert on_branches(team) == []


def test_a_rule_that_names_the_branch_is_enough(team):
    team.write("../home/.config/memory-harness/RULES.md", "- Not there [branch: `ma*`]\n")
    assert "pull request" not in team.cli("install") and len(on_branches(team)) == 1


def test_a_project_that_has_its_rules_gets_a_command_that_works_and_no_change(box):
    merge_requests(box)
    (line,) = [line for line in box.cli("install").splitlines() if "pull request" in line]
    assert box.sh("git status --porcelain") == ""
    box.sh(f"~/.local/share/memory-harness/bin/{line.partition(': ')[2]}")
    assert on_branches(box)[0]["triggers"] == {"branch": ["main"]}


def test_an_upgrade_adds_it_along_with_the_new_hooks(box):
    merge_requests(box)
    box.write(".claude/settings.json", box.read(".claude/settings.json").replace("pre-call", "old"))
    box.commit()
    assert "rule drop" in box.cli("install") and len(on_branches(box)) == 1
