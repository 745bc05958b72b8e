"""A folder for each branch, merged where no driver or attribute is honoured."""

import time

import pytest

from tests.support.sandbox import as_on_a_forge, progress

FOLDERS = ".agent-memory/branches"


@pytest.fixture
def team(box):
    box.cli("config", "set", "memory.per_branch", "true")
    box.cli("task", "add", "Shared")
    as_on_a_forge(box)
    return box


@pytest.fixture(params=["per branch", "private"])
def either(request, bare):
    if request.param == "private":
        bare.cli("install", "--private")
    else:
        bare.installed().cli("config", "set", "memory.per_branch", "true")
    write(bare, "main")
    return bare


def write(box, goal):
    box.cli("checkpoint", "--goal", goal, "--done", f"did {goal}", "--next", "more")
    box.commit()


def goal(box, **where):
    return box.json("status", **where)["goal"]


def test_a_new_branch_starts_from_the_progress_that_it_was_cut_from(either):
    either.sh("git checkout -qb feature/cart")
    assert goal(either) == "main" and "Not written yet" in either.cli("boot")
    write(either, "cart")
    assert "/branches/feature-cart-" in either.json("status")["progress_file"]
    for cut, expected in (
        ("stacked", "cart"),
        ("fresh main", "main"),
        ("far feature/cart", "cart"),
    ):
        either.sh(f"git checkout -qb {cut}")
        assert goal(either) == expected
    either.sh("git checkout -q main")
    assert goal(either) == "main"


@pytest.mark.slow
def test_names_that_differ_in_case_or_slashes_do_not_share_a_folder(either):
    names, folders = ("fix", "Fix", "a/b", "a-b", "修复"), set()
    for name in names:
        either.sh(f"git checkout -qb {name} main")
        write(either, name)
        folders.add(either.json("status")["progress_file"].lower())
    for name in names:
        either.sh(f"git checkout -q {name}")
        assert goal(either) == name
    assert len(folders) == len(names)


def test_a_renamed_branch_keeps_its_progress_even_across_gc(either):
    either.sh("git checkout -qb old")
    write(either, "cart")
    either.sh("git branch -m new; git checkout -q main")
    either.cli("gc")
    either.sh("git checkout -q new")
    assert goal(either) == "cart"


def test_a_detached_head_writes_apart_and_a_branch_made_there_goes_on(either):
    either.sh("git checkout -q --detach")
    write(either, "first")
    name = either.json("status")["progress_file"]
    write(either, "second")
    assert either.json("status")["progress_file"] == name and goal(either) == "second"
    either.sh("git checkout -qb kept")
    assert goal(either) == "second"
    either.sh("git checkout -q main")
    assert goal(either) == "main"


def test_each_worktree_has_its_branchs_progress(either):
    side = either.folder / "side"
    either.sh("git worktree add -q ../side")
    assert goal(either, cwd=side) == "main"
    either.cli("checkpoint", "--goal", "side", cwd=side)
    assert (goal(either), goal(either, cwd=side)) == ("main", "side")


@pytest.mark.slow
def test_a_switch_in_mid_session_brings_the_other_bundle_and_is_no_checkpoint(either):
    either.sh("git checkout -qb other")
    write(either, "the other goal")
    either.sh("git checkout -q main")
    agent = either.agent()
    agent.start()
    agent.prompt()
    agent.write("cart.py")
    said = agent.shell("git checkout -q other; echo PROGRESS.md").context
    assert "the other goal" in said and agent.read().context == ""
    assert "/branches/other/PROGRESS.md does not cover cart.py" in agent.stop().context
    assert "Committed" in agent.handoff() and agent.stop().context == ""
    either.sh("git checkout -q main")
    assert "did main" in agent.prompt().context


def test_a_quiet_step_runs_no_git(either):
    either.sh("git checkout -qb other")
    agent = either.agent()
    agent.start()
    agent.prompt()
    either.write("../spy/git", '#!/bin/sh\necho "$@" >> "$HOME/ran"; exec /usr/bin/git "$@"')
    either.sh("chmod +x ../spy/git")
    agent.env["PATH"] = f"{either.folder}/spy:/usr/bin:/bin"
    agent.read()
    assert not (either.home / "ran").exists()
    agent.stop()
    assert (either.home / "ran").exists()


def test_an_edit_of_the_main_file_is_pointed_out(team):
    team.sh("git checkout -qb cart")
    agent = team.agent()
    agent.start()
    agent.prompt()
    assert f"{FOLDERS}/cart/PROGRESS.md is" in agent.checkpoint().context
    assert agent.write(f"{FOLDERS}/cart/PROGRESS.md", progress("Mine.")).context == ""
    assert [sealed["next"] for sealed in team.stored("checkpoint")] == ["Mine."]


@pytest.mark.slow
@pytest.mark.parametrize("how", ["--no-ff", "--squash"])
def test_merged_branches_are_read_as_one_and_folded_once_deleted(team, how):
    old = team.cli("decide", "Redis", "--why", "w", "--rejected", "r").split()[1]
    team.cli("checkpoint", "--constraint", "lifted")
    team.commit()
    for name, change in (("a", ("done", "T1")), ("b", ("edit", "T1", "--title", "Retitled"))):
        team.sh(f"git checkout -qb {name} main")
        team.cli(
            "checkpoint", "--goal", name, "--done", f"did {name}", "--constraint", f"keep {name}"
        )
        team.cli("decide", f"chose {name}", "--why", "w", "--rejected", "r", "--supersedes", old)
        team.cli("remember", "lesson", f"learned {name}{name}")
        team.cli("freeze", f"{name}.lock", "--why", "w")
        team.cli("task", "add", f"todo {name}")
        team.cli("task", *change)
        team.commit()
        assert all(p.startswith(FOLDERS) for p in team.sh("git diff --name-only main").split())
    team.sh("git checkout -q main; sed -i /lifted/d PROGRESS.md; git commit -qam lift")
    team.sh(f"for b in a b; do git merge -q --no-commit {how} $b; git commit -qm merge-$b; done")
    assert "stays until the branch a is deleted" in team.cli("gc")
    for _ in ("merged", "folded"):
        bundle = team.cli("boot")
        for words in (
            "chose a",
            "chose b",
            "learned aa",
            "learned bb",
            "a.lock",
            "todo a",
            "todo b",
        ):
            assert bundle.count(words) == 1, bundle
        assert "Redis" not in bundle and "Closed, not to be reopened: T1 Retitled" in bundle
        assert goal(team) == "Ship the shop."
        team.sh("git branch -D a b || true")
        team.cli("gc")
    text = team.read("PROGRESS.md")
    assert "did a" in text and "keep b" in text and "lifted" not in text
    assert not (team.root / FOLDERS).exists() and "Goal: b" in team.cli("recall", "goal b")


def test_turning_it_off_on_a_branch_keeps_that_branchs_memory(team):
    team.sh("git checkout -qb cart")
    write(team, "cart")
    team.cli("remember", "lesson", "Pin the linter")
    team.cli("config", "set", "memory.per_branch", "false")
    assert team.json("status")["progress_file"] == "PROGRESS.md" and goal(team) == "cart"
    assert "Pin the linter" in team.cli("boot")


@pytest.mark.parametrize("catch_up", ["merge --no-edit", "rebase"])
def test_turning_it_off_brings_back_nothing_that_the_branch_took_out(team, catch_up):
    team.cli("checkpoint", "--constraint", "Lifted", "--blocker", "CI is down")
    team.commit()
    team.sh("git checkout -qb cart")
    team.cli("checkpoint", "--blocker", "none")
    team.sh(f"sed -i /Lifted/d {FOLDERS}/cart/PROGRESS.md")
    team.commit()
    team.sh("git checkout -q main")
    team.cli("checkpoint", "--constraint", "Added since")
    team.commit()
    team.sh(f"git checkout -q cart; git {catch_up} main")
    assert "Lifted" in team.cli("config", "set", "memory.per_branch", "false")
    text = team.read("PROGRESS.md")
    assert "Added since" in text and "Lifted" not in text and "CI is down" not in text


def test_the_default_branch_is_the_remotes(team):
    team.sh("git branch -m main develop; git branch main; git clone -q . ../clone")
    where = {"cwd": team.folder / "clone"}
    assert team.json("status", **where)["progress_file"] == "PROGRESS.md"
    team.sh("git checkout -q main", **where)
    assert team.json("status", **where)["progress_file"] == f"{FOLDERS}/main/PROGRESS.md"


def test_criteria_that_two_branches_give_one_task_are_all_kept(team):
    team.cli("task", "edit", "T1", "--accept", "old")
    team.commit()
    for name, option in (("a", "--accept"), ("b", "--also-accept")):
        team.sh(f"git checkout -qb {name} main")
        team.cli("task", "edit", "T1", option, name)
        team.commit()
    team.sh("git checkout -q main; git merge -q --no-edit a b; git branch -d a b")
    for _ in ("merged", "folded"):
        assert team.json("task", "list")[0]["acceptance"] == ["a", "b"]
        team.cli("gc")


def at_minute(box, minute):
    """Date what was just written, and what git does next, by a clock that began a day ago."""
    moment = int(time.time()) - 24 * 3600 + 60 * minute
    box.env["GIT_COMMITTER_DATE"] = f"{moment + 30} +0000"
    box.sh(f"find .agent-memory -name PROGRESS.md -mmin -60 -exec touch -d @{moment} {{}} +")


@pytest.mark.parametrize(
    "cut",
    [
        "git checkout -qb tax",
        "git branch tax; git checkout -q cart; git checkout -q tax",
        "git checkout -qb tax; git add -A; git commit -q --allow-empty -m all",
        "git checkout -q --detach",
    ],
)
def test_a_new_branch_does_not_start_from_a_siblings_uncommitted_progress(either, cut):
    either.sh("git checkout -qb cart")
    either.cli("checkpoint", "--goal", "cart")
    either.sh(f"git checkout -q main; {cut}")
    assert goal(either) == "main"


def test_a_new_branch_starts_from_its_parents_uncommitted_progress(either):
    for name in ("cart", "tax"):
        either.sh(f"git checkout -qb {name} main")
        either.cli("checkpoint", "--goal", name)
    for cut in ("-b stacked", "--detach", "-b from-there"):
        either.sh(f"git checkout -q {cut}")
        assert goal(either) == "tax"


@pytest.mark.slow
def test_a_name_that_is_used_again_starts_afresh_and_the_old_progress_is_kept(either):
    for number, turn in enumerate(("first", "second", "third")):
        at_minute(either, 2 * number)
        either.sh("git checkout -qb fix")
        assert goal(either) == "main"
        either.cli("checkpoint", "--constraint", f"keep {turn}")
        write(either, turn)
        at_minute(either, 2 * number + 1)
        either.sh("git checkout -q main; git merge -q --no-ff --no-edit fix; git checkout -q fix")
        assert goal(either) == turn
        either.sh("git checkout -q main; git branch -d fix")
    either.cli("gc")
    bundle = either.cli("boot")
    assert all(f"keep {turn}" in bundle for turn in ("first", "second", "third"))


def test_a_branch_that_is_made_again_from_its_remote_or_its_commit_keeps_its_progress(either):
    either.sh("git checkout -qb cart")
    write(either, "cart")
    either.sh("git clone -q --bare . ../forge; git remote add forge ../forge; git fetch -q forge")
    at_minute(either, 0)
    for start in ("forge/cart", "$(git rev-parse forge/cart)"):
        either.sh(f"git checkout -q main; git branch -D cart; git checkout -qb cart {start}")
        assert either.json("status")["progress_file"].endswith("/cart/PROGRESS.md")


@pytest.fixture
def private_cart(bare):
    """Private memory, and a branch with a constraint. The default branch has gone on since."""
    lines = "".join(f"line{number} = 0\n" for number in range(20))
    bare.write("app.py", lines)
    bare.commit()
    bare.cli("install", "--private")
    bare.cli("checkpoint", "--goal", "main", "--constraint", "lifted")
    bare.sh("git checkout -qb cart; echo 'cart = 1' >> app.py")
    bare.cli("checkpoint", "--constraint", "Whole cents")
    write(bare, "cart")
    bare.sh("git checkout -q main; sed -i /lifted/d .agent-memory/private/PROGRESS.md")
    bare.sh("sed -i 1d app.py; git commit -qam other")
    return bare


@pytest.mark.parametrize(
    "landing",
    [
        "git merge -q --no-edit cart",
        "git merge -q --squash cart; git commit -qm squashed",
        "git rebase -q main cart; git checkout -q main; git merge -q cart",
    ],
)
def test_gc_keeps_the_constraints_of_a_merged_private_branch_in_force(private_cart, landing):
    private_cart.sh(f"{landing}; git branch -D cart")
    assert "Folded" in private_cart.cli("gc")
    bundle = private_cart.cli("boot")
    assert "Whole cents" in bundle and "did cart" in bundle and "lifted" not in bundle
    assert goal(private_cart) == "main"


def test_gc_names_the_constraints_of_a_private_branch_that_was_not_merged(private_cart):
    private_cart.sh("git branch -D cart")
    said = private_cart.cli("gc")
    assert "Folded" not in said and "checkpoint --constraint 'Whole cents'" in said
    assert "lifted" not in said and "Whole cents" not in private_cart.cli("boot")
    assert "Whole cents" in private_cart.cli("recall", "cents")


def test_gc_knows_of_a_private_branch_that_was_merged_from_a_worktree_since_removed(bare):
    bare.cli("install", "--private")
    bare.sh("git worktree add -q ../side; cd ../side; touch side.py; git add .; git commit -qm s")
    bare.cli("checkpoint", "--constraint", "Whole cents", cwd=bare.folder / "side")
    bare.sh("git merge -q side; git worktree remove --force ../side; git branch -d side")
    bare.cli("gc")
    assert "Whole cents" in bare.cli("boot")
