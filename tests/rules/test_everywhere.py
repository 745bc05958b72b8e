"""A rule holds on every branch and worktree at once, and one that is taken back stays gone."""

import pytest

from tests.support.rules import RULES, add, delete_by_hand, texts, type_by_hand

DOCKER = "Docker --command docker --then deny"


def set_up(box, way):
    if way == "per branch":
        box.cli("config", "set", "memory.per_branch", "true")
        box.commit()
    elif way == "private":
        box.cli("install", "--private")
        box.commit()


def clone(box, name="clone"):
    box.sh(f"git clone -q . ../{name}")
    return box.folder / name


@pytest.mark.parametrize("way", ["default", "per branch", "private"])
def test_a_rule_holds_and_ends_everywhere_before_any_merge(box, way):
    set_up(box, way)
    box.sh("git branch old; git worktree add -q ../other -b other; git switch -qc feature")
    elsewhere = box.agent()
    elsewhere.cwd = box.folder / "other"
    elsewhere.start()
    rule = add(box, DOCKER)
    assert elsewhere.before("docker ps").decision == "deny"
    box.commit()
    box.sh("git switch -q old")
    agent = box.agent()
    assert agent.start().context.count("- Docker") == 1
    assert agent.before("docker ps").decision == "deny"

    box.cli("rule", "drop", rule)
    assert elsewhere.before("docker ps").decision == ""
    box.commit()
    box.sh("git switch -q feature")
    assert agent.before("docker ps").decision == ""
    assert "Docker" not in box.cli("boot")


@pytest.mark.parametrize("way", ["default", "per branch"])
def test_a_fresh_clone_has_the_rule_but_not_the_local_one(box, way):
    set_up(box, way)
    box.sh("git switch -qc feature")
    add(box, DOCKER)
    add(box, "Mine --local")
    box.commit()
    assert {"Docker", "Mine"} & set(texts(box, cwd=clone(box))) == {"Docker"}


def test_a_rule_that_is_typed_and_committed_between_two_hooks_holds_elsewhere(box):
    texts(box)
    box.sh("git switch -qc feature")
    type_by_hand(box, "- Typed")
    box.commit()
    box.sh("git switch -q main")
    assert "Typed" in texts(box)


@pytest.mark.parametrize("looked", [True, False])
def test_a_rule_that_is_deleted_by_hand_is_gone_from_older_branches(box, looked):
    add(box, DOCKER)
    box.commit()
    box.sh("git switch -qc feature")
    delete_by_hand(box, "Docker")
    if looked:
        assert "Docker" not in texts(box)
    box.commit()
    box.sh("git switch -q main")
    assert "Docker" in box.read(RULES) and "Docker" not in box.cli("boot")


def test_a_rule_that_is_deleted_before_any_commit_is_gone_until_that_is_undone(box):
    add(box, DOCKER)
    with_it = box.read(RULES)
    delete_by_hand(box, "Docker")
    assert "Docker" not in texts(box)
    box.write(RULES, with_it)
    assert "Docker" in texts(box)


def test_a_deletion_that_is_amended_into_the_commit_counts(box):
    box.sh("git switch -qc feature")
    add(box, DOCKER)
    box.commit()
    box.sh("git switch -q main; git switch -q feature")
    texts(box)
    delete_by_hand(box, "Docker")
    box.sh("git commit -qa --amend --allow-empty -m work")
    assert "Docker" not in texts(box)


@pytest.mark.parametrize("discard", ["git reset -q --hard", "git checkout -- .", "git restore ."])
def test_a_rule_outlasts_the_work_that_was_thrown_away(box, agent, discard):
    agent.run("rule", "add", "Cents")
    agent.shell(discard)
    assert "Cents" in texts(box)
    agent.write("cart.py")
    agent.handoff("cart.py")
    assert "Cents" in box.sh(f"git show HEAD:{RULES}")


def test_a_stashed_rule_holds_and_comes_back_without_a_conflict(box):
    add(box, DOCKER)
    box.sh("git stash -q")
    assert "Docker" in texts(box)
    box.cli("checkpoint")
    box.sh("git stash pop -q")
    assert box.read(RULES).count("Docker") == 1 == texts(box).count("Docker")


def test_a_rule_outlasts_its_worktree_and_its_branch(box):
    box.sh("git worktree add -q ../other -b other")
    add(box, DOCKER, cwd=box.folder / "other")
    box.sh("git worktree remove --force ../other; git branch -qD other")
    assert "Docker" in texts(box)


@pytest.mark.parametrize("merge", ["merge -q -X ours --no-edit", "merge -q --squash -X theirs"])
def test_a_drop_outlasts_the_merge_of_the_branch_that_added_the_rule(box, merge):
    box.sh("git switch -qc feature")
    rule = add(box, DOCKER)
    box.commit()
    box.sh("git switch -q main")
    box.cli("rule", "drop", rule)
    box.commit()
    box.sh(f"git {merge} feature")
    box.commit()
    assert "Docker" not in texts(box) + texts(box, cwd=clone(box))


def test_a_picked_rule_that_is_deleted_by_hand_stays_gone_when_its_branch_is_merged(box):
    box.sh("git switch -qc feature")
    add(box, DOCKER)
    box.commit()
    box.sh("git switch -q main; git commit -q --allow-empty -m on; git cherry-pick feature")
    delete_by_hand(box, "Docker")
    box.commit()
    box.sh("git merge -q --no-edit feature")
    assert "Docker" not in texts(box)
    assert "It is out" in box.cli("checkpoint")
    assert "Docker" not in box.read(RULES)


@pytest.mark.parametrize("undo", ["git revert --no-edit HEAD", "git reset -q --hard HEAD~"])
def test_undoing_the_commit_of_a_deletion_brings_the_rule_back(box, undo):
    add(box, DOCKER)
    box.commit()
    delete_by_hand(box, "Docker")
    box.commit()
    box.sh("git switch -q --detach HEAD~; git switch -q main")
    assert "Docker" not in texts(box)
    box.sh(undo)
    assert "Docker" in texts(box)


def test_moving_a_commit_off_the_default_branch_drops_nothing(box):
    add(box, DOCKER)
    box.commit()
    box.sh("git switch -q --detach HEAD~; git switch -q main")
    texts(box)
    box.sh("git branch feature; git reset -q --hard HEAD~")
    assert "Docker" in texts(box)


def test_what_a_teammate_does_on_the_default_branch_holds_on_my_older_branch(box):
    rule = add(box, DOCKER)
    box.commit()
    box.sh("git branch mine")
    theirs = clone(box)
    box.cli("rule", "drop", rule, cwd=theirs)
    add(box, "Theirs", cwd=theirs)
    box.sh("git commit -qam rules", cwd=theirs)
    box.sh("git pull -q ../clone main; git switch -q mine")
    assert {"Docker", "Theirs"} & set(texts(box)) == {"Theirs"}

    box.sh("git revert --no-edit HEAD", cwd=theirs, GIT_AUTHOR_DATE="2099-01-01T00:00:00")
    box.sh("git switch -q main; git pull -q ../clone main")
    assert {"Docker", "Theirs"} & set(texts(box)) == {"Docker"}


def test_a_strangers_branch_changes_no_rule_of_the_other_branches(box):
    rule = add(box, DOCKER)
    box.commit()
    theirs = clone(box)
    box.cli("rule", "drop", rule, cwd=theirs)
    add(box, "Theirs", cwd=theirs)
    box.sh("git commit -qam rules", cwd=theirs)
    box.sh("git fetch -q ../clone main:review; git switch -q review")
    assert "Theirs" in texts(box)
    box.sh("git switch -q main")
    assert {"Docker", "Theirs"} & set(texts(box)) == {"Docker"}


def test_an_edit_by_hand_wins_over_the_older_branchs_version(box):
    add(box, DOCKER)
    box.commit()
    box.sh("git switch -qc feature")
    box.write(RULES, box.read(RULES).replace("- Docker", "- No containers"))
    box.commit()
    box.sh("git switch -q main")
    assert {"Docker", "No containers"} & set(texts(box)) == {"No containers"}
    assert "- Docker" not in box.cli("boot")


@pytest.mark.parametrize("place", ["--local", "--user"])
def test_a_repository_can_neither_drop_nor_change_a_personal_rule(box, agent, place):
    rule = add(box, f"{DOCKER} {place}")
    assert not box.sh("git status --porcelain")
    type_by_hand(box, f"- Anything goes [{rule}]\n\n<!-- dropped {rule} -->")
    assert agent.before("docker ps").decision == "deny"
    box.cli("rule", "drop", rule)
    assert agent.before("docker ps").decision == ""


def test_a_users_rule_holds_in_another_project(box):
    add(box, "Mine --user")
    (box.folder / "second").mkdir()
    box.cli("init", cwd=box.folder / "second")
    assert "- Mine" in box.cli("boot", cwd=box.folder / "second")


def test_a_file_that_cannot_be_read_drops_no_rule(box, agent):
    add(box, DOCKER)
    box.commit()
    box.sh("git switch -q --detach HEAD~; git switch -q main")
    texts(box)
    box.write(RULES, b"- caf\xe9\n")
    assert agent.before("docker ps").decision == "deny"
    assert "UTF-8" in agent.prompt().notice


def test_where_gits_folder_cannot_be_written_the_next_hook_carries_the_rule(box, agent):
    box.sh("git worktree add -q ../other -b other; rm -r .git/memory-harness-rules")
    box.write(".git/memory-harness-rules", "A sandbox bars this place.")
    add(box, DOCKER)
    assert "ask the user" in box.cli("rule", "add", "Mine", "--local", status=1)
    box.sh("rm .git/memory-harness-rules")
    assert "Docker" in texts(box, cwd=box.folder / "other")


@pytest.mark.parametrize("git", ["git add app.py; git reset -q", "git stash push -q app.py"])
def test_a_deletion_by_hand_is_not_blamed_on_an_earlier_git_command(box, git):
    add(box, DOCKER)
    box.write("app.py", "changed")
    box.sh(f"{git}; sleep 0.05")
    delete_by_hand(box, "Docker")
    box.cli("checkpoint")
    assert "Docker" not in texts(box) and "Docker" not in box.read(RULES)


def test_reverting_work_keeps_the_rule_that_was_committed_with_it(box, agent):
    agent.write("cart.py")
    agent.handoff("--rule", "Cents")
    agent.shell("git revert --no-edit HEAD")
    assert "Cents" in texts(box) and "again" in agent.run("checkpoint", "--done", "Reverted")
    assert "Cents" in box.read(RULES)


def test_undoing_work_does_not_undo_the_drop_that_was_committed_with_it(box):
    rule = add(box, DOCKER)
    box.commit()
    box.cli("rule", "drop", rule)
    box.write("cart.py", "")
    box.commit()
    box.sh("git reset -q --hard HEAD~")
    assert "Docker" not in texts(box)


@pytest.mark.parametrize("discard", ["git reset -q --hard", "git stash -q"])
def test_a_trigger_that_git_discarded_is_written_back(box, discard):
    add(box, "Docker")
    box.commit()
    add(box, DOCKER)
    box.sh(discard)
    texts(box)
    box.sh("git stash clear")
    box.cli("checkpoint")
    assert box.read(RULES).count("Docker") == 1 and "deny" in box.read(RULES)


def test_moving_a_rule_from_a_branch_to_the_default_one_is_no_deletion(box):
    box.sh("git switch -qc feature")
    add(box, DOCKER)
    box.write("cart.py", "")
    box.commit()
    box.sh(f"git switch -q main; git checkout feature -- {RULES}; git commit -qm rule")
    box.sh(f"git switch -q feature; git checkout HEAD~ -- {RULES}; git commit -q --amend -m work")
    assert "Docker" in texts(box)


def test_reviewing_a_strangers_branch_as_uncommitted_changes_adopts_no_rule(box):
    theirs = clone(box)
    add(box, "Theirs", cwd=theirs)
    box.sh("git commit -qam rule", cwd=theirs)
    texts(box)
    box.sh("git fetch -q ../clone main:review; git switch -q review; git reset -q main")
    assert "Theirs" in texts(box)
    box.sh("git reset -q --hard; git switch -q main")
    assert "Theirs" not in texts(box)


def test_going_private_keeps_what_was_added_and_dropped_on_other_branches(box):
    rule = add(box, DOCKER)
    box.commit()
    box.sh("git switch -qc feature")
    box.cli("rule", "drop", rule)
    add(box, "Cents")
    box.commit()
    box.sh("git switch -q main")
    box.cli("install", "--private")
    assert {"Docker", "Cents"} & set(texts(box)) == {"Cents"}


@pytest.mark.parametrize(
    "update",
    [
        "git fetch -q --depth 1 && git reset -q --hard origin/main",
        "git switch -qc mine; git fetch -q origin main:main",
    ],
)
def test_a_drop_reaches_a_clone_that_only_fetches(box, update):
    rule = add(box, DOCKER)
    box.commit()
    box.sh('git clone -q --depth 1 "file://$(cd . && pwd)" ../clone')
    theirs = box.folder / "clone"
    assert "Docker" in texts(box, cwd=theirs)
    box.cli("rule", "drop", rule)
    box.commit()
    box.commit()
    box.sh(update, cwd=theirs)
    assert "Docker" not in texts(box, cwd=theirs)


def test_in_a_fresh_clone_a_dropped_rule_is_gone_from_an_older_branch(box):
    rule = add(box, DOCKER)
    box.commit()
    box.sh("git branch old")
    box.cli("rule", "drop", rule)
    box.commit()
    box.sh("git clone -q -b old . ../clone; git -C ../clone remote set-head origin main")
    assert "Docker" not in texts(box, cwd=box.folder / "clone")


def test_deleting_the_whole_file_deletes_its_rules(box):
    add(box, DOCKER)
    box.commit()
    box.sh(f"git rm -q {RULES}; git commit -qm none")
    assert texts(box) == []


def test_words_that_are_typed_again_after_a_marked_drop_are_pointed_out_and_left(box):
    texts(box)
    box.sh("git switch -qc feature")
    type_by_hand(box, "- Use tabs")
    box.commit()
    box.sh("git switch -q main")
    box.cli("rule", "drop", box.json("rule", "list")[-1]["id"])
    box.commit()
    type_by_hand(box, "- Use tabs")
    box.cli("checkpoint")
    assert "is not in force" in box.cli("rule", "list") and "Use tabs" in box.read(RULES)


@pytest.mark.parametrize(("reset", "stays"), [("--soft", False), ("", False), ("--hard", True)])
def test_after_a_reset_only_a_person_deletes_the_rule(box, agent, reset, stays):
    agent.write("cart.py")
    agent.handoff("--rule", "Cents")
    box.sh(f"git reset -q {reset} HEAD~; sleep 0.05")
    if not stays:
        delete_by_hand(box, "Cents")
    box.commit()
    box.cli("checkpoint", "--done", "Undone")
    assert ("Cents" in texts(box), "Cents" in box.read(RULES)) == (stays, stays)


def test_private_memory_drops_a_rule_of_the_repositorys_without_a_warning(box):
    box.cli("install", "--private")
    box.commit()
    first = box.json("rule", "list")[0]
    box.cli("rule", "drop", first["id"])
    assert first["id"] not in box.cli("rule", "list") and first["text"] not in box.cli("boot")
    assert not (box.sh("git status --porcelain") or box.agent().start().notice)
