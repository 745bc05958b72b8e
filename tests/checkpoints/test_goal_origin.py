"""A goal from a branch that is merged or gone is labelled, as far as git shows, and stays."""

import pytest

MERGED = "was written on the branch cart, which has since been merged"
GONE = "was written on the branch cart, which no longer exists"
SQUASH = "git merge -q --squash cart && git commit -qm 'Cart (#1)'"
MERGE = "git merge -q --no-ff --no-edit cart"


def label(box, **where):
    status = box.json("status", **where)
    assert status["goal"] == "Add the cart"
    assert ("If it is over" in box.cli("boot", **where)) == bool(status["goal_label"])
    return status["goal_label"]


@pytest.fixture
def cart(box):
    box.sh("git switch -qc cart")
    box.write("cart.py", "cart = []\n")
    box.cli("checkpoint", "--goal", "Add the cart", "--next", "Open a pull request")
    box.commit()
    return box


@pytest.mark.parametrize("deleted", [False, True])
@pytest.mark.parametrize("merge", [MERGE, "git merge -q --ff-only cart", SQUASH])
def test_each_kind_of_merge_shows(cart, merge, deleted):
    assert label(cart) == ""
    cart.sh(f"git switch -q main && {merge}")
    if deleted:
        cart.sh("git branch -qD cart")
    assert label(cart) == MERGED and MERGED in " ".join(cart.cli("status").split())
    cart.sh("git switch -qc tax")
    assert label(cart) == MERGED


def test_the_label_outlasts_a_new_step_until_the_goal_is_given_again(cart):
    cart.sh(f"git switch -q main && {MERGE}")
    cart.cli("checkpoint", "--next", "Something else")
    assert label(cart) == MERGED
    cart.cli("checkpoint", "--goal", "Add the cart")
    assert label(cart) == ""


def test_a_goal_that_the_agent_edited_in_is_labelled_too(box, agent):
    agent.shell("git switch -qc cart")
    agent.write("PROGRESS.md", "## Goal\nAdd the cart\n\n## Next step\nMerge\n")
    agent.commit()
    box.sh(f"git switch -q main && {SQUASH}")
    assert label(box) == MERGED


def test_a_goal_goes_with_a_branch_that_is_cut_before_any_commit(box):
    box.cli("checkpoint", "--goal", "Add the cart")
    box.sh("git switch -qc cart")
    box.cli("checkpoint", "--next", "Merge")
    box.commit()
    box.sh(f"git switch -q main && {SQUASH}")
    assert label(box) == MERGED


def test_a_goal_from_a_worktree_that_is_gone_is_labelled(box):
    other = box.folder / "other"
    box.sh(f"git worktree add -qb cart {other}")
    box.cli("checkpoint", "--goal", "Add the cart", cwd=other)
    box.sh("git commit -qam Cart", cwd=other)
    box.sh(f"git merge -q cart && git worktree remove --force {other} && git branch -qd cart")
    assert label(box) == MERGED


def test_the_label_does_not_need_to_write_in_gits_folder(box):
    box.sh("rm -rf .git/memory-harness-journals; touch .git/memory-harness-journals")
    box.sh("git switch -qc cart")
    box.cli("checkpoint", "--goal", "Add the cart")
    box.commit()
    box.sh(f"git switch -q main && {SQUASH}")
    assert label(box) == MERGED


def test_a_branch_that_was_cut_from_it_has_not_merged_it(cart):
    cart.sh("git switch -qc tax && git commit -q --allow-empty -m Tax")
    assert label(cart) == ""
    cart.sh("git branch -m cart basket")
    assert label(cart) == ""
    cart.sh("git branch -qD basket")
    assert label(cart) == GONE


def test_a_merge_into_another_branch_than_the_default_shows(cart):
    cart.sh(f"git switch -qc develop main && {MERGE}")
    assert label(cart) == MERGED
    cart.sh("git switch -qc tax")
    assert label(cart) == MERGED


@pytest.mark.parametrize("catches_up", [False, True])
def test_a_branch_with_no_commits_of_its_own_is_not_merged(box, catches_up):
    box.sh("git switch -qc cart")
    box.cli("checkpoint", "--goal", "Add the cart")
    box.sh("git switch -q main && git commit -q --allow-empty -m Other")
    if catches_up:
        box.sh("git switch -q cart && git merge -q main && git switch -q main")
    assert label(box) == ""
    box.sh("git branch -qd cart")
    assert label(box) == GONE


def test_a_goal_from_the_default_branch_has_no_label(box):
    box.cli("checkpoint", "--goal", "Add the cart")
    box.commit()
    box.sh("git switch -qc cart")
    box.cli("checkpoint", "--next", "Merge")
    box.commit()
    assert label(box) == ""


@pytest.mark.parametrize(
    ("merge", "expected"),
    [
        (MERGE, MERGED),
        ("git merge -q --no-ff -m 'Merge pull request #7 from mei/cart' cart", MERGED),
        ("git merge -q --no-ff -m \"Merge branch 'main' of host:shop\" cart", ""),
        ("git merge -q cart", ""),
        (SQUASH, ""),
    ],
)
def test_a_fresh_clone_knows_only_what_a_merge_commit_says(cart, merge, expected):
    cart.sh(f"git switch -q main && {merge} && git branch -qD cart")
    cart.commit()
    cart.sh("git clone -q . ../fresh")
    assert label(cart, cwd=cart.folder / "fresh") == expected


@pytest.mark.parametrize("catch_up", ["rebase -q", "merge -q --no-edit"])
@pytest.mark.parametrize("branches", [["tax"], ["tax", "vat"]])
def test_a_branch_that_catches_up_with_its_parent_has_not_merged_it(cart, branches, catch_up):
    for name in branches:
        cart.sh(f"git switch -qc {name} && git commit -q --allow-empty -m {name}")
    cart.sh("git switch -q cart")
    cart.write("cart.py", "cart = [1]\n")
    cart.commit()
    cart.sh(f"git switch -q {branches[-1]} && git {catch_up} cart")
    assert label(cart) == ""


def test_a_branch_whose_commits_were_thrown_away_is_not_merged(cart):
    cart.sh("git reset -q main && git switch -q main")
    assert label(cart) == ""


def test_a_goal_that_came_with_catching_up_has_no_label_in_a_fresh_clone(cart):
    cart.sh(f"git switch -qc tax main && {MERGE} && git clone -q . ../fresh")
    assert label(cart, cwd=cart.folder / "fresh") == ""


@pytest.mark.parametrize("merge", [MERGE, "git merge -q --ff-only cart"])
def test_a_goal_that_was_written_after_its_branch_was_merged_has_no_label(box, merge):
    box.sh("git switch -qc cart")
    box.write("basket.py", "basket = []\n")
    box.commit()
    box.sh(f"git switch -q main && {merge} && git switch -q cart")
    box.cli("checkpoint", "--goal", "Add the cart", "--next", "Begin")
    box.sh("git switch -q main")
    assert label(box) == ""
