"""The merge driver, under real git."""

import datetime
import json

import pytest

from memory_harness.merging import progress as by_section

# Each leaves both sides' work on the branch "mine".
WAYS = {
    "merge": "git merge -q --no-edit other",
    "merge, in a folder named like a verb": "ln -s . rebase; git -C rebase merge --no-edit other",
    "rebase": "git rebase -q other",
    "rebase by patches": "git rebase -q --apply other",
    "pull with rebase": "git pull -q --rebase . other",
    "cherry-pick": "git cherry-pick other",
    "squash": "git merge -q --squash other",
    "stash pop": "git reset -q --soft HEAD~; git stash -q; git merge -q other; git stash pop -q",
}


def work(box, name):
    state = ("--done", f"{name} done", "--constraint", f"{name} rule", "--next", f"{name} next")
    box.cli("checkpoint", "--goal", f"{name} goal", "--blocker", f"{name} blocker", *state)
    box.cli("decide", f"{name} choice", "--why", "w", "--rejected", "r")
    box.cli("remember", "lesson", f"{name} lesson")
    box.cli("freeze", f"{name}.lock", "--why", "generated")
    box.cli("task", "start", box.cli("task", "add", f"{name} task", "--accept", "a").split()[1])
    box.cli("task", "edit", "T1", "--also-accept", f"{name} criterion")
    box.sh(f"echo '- {name} law' >> .agent-memory/RULES.md")
    box.commit()


@pytest.fixture
def forked(box):
    box.cli("task", "add", "Shared")
    box.commit()
    for name in ("other", "mine"):
        box.sh(f"git checkout -qb {name} main")
        work(box, name)
    return box


@pytest.mark.slow
@pytest.mark.parametrize("way", WAYS)
def test_both_sides_are_kept_under_the_working_branchs_goal(forked, way):
    forked.sh(WAYS[way])
    status, bundle = forked.json("status"), forked.cli("boot")
    assert (status["goal"], status["next"]) == ("mine goal", "mine next")
    for name in ("mine", "other"):
        for kept in ("done", "rule", "blocker", "choice", "lesson", "task", "law"):
            assert bundle.count(f"{name} {kept}") == 1, bundle
        assert f"{name}.lock" in bundle
    assert "other goal" not in bundle and "<<<<" not in bundle
    tasks = {task["title"]: task for task in forked.json("task", "list")}
    assert sorted(task["id"] for task in tasks.values()) == ["T1", "T2", "T3"]
    assert [title for title in tasks if tasks[title]["status"] == "active"] == ["mine task"]
    assert sorted(tasks["Shared"]["acceptance"]) == ["mine criterion", "other criterion"]
    forked.sh("rm -r .agent-memory/state/checkpoints")
    assert "[left out of a merge] Goal: other goal" in forked.cli("recall", "other goal")


@pytest.mark.slow
def test_a_revert_takes_out_its_own_item_and_leaves_the_goal(forked):
    forked.cli("checkpoint", "--done", "later", "--goal", "later goal")
    forked.cli("task", "add", "later task")
    forked.commit()
    forked.sh("git revert --no-edit HEAD~")
    text = forked.read("PROGRESS.md")
    assert "later goal" in text and "- later" in text and "mine done" not in text
    assert [task["title"] for task in forked.json("task", "list")] == ["Shared", "later task"]


@pytest.mark.slow
def test_a_task_that_a_rebase_renumbers_is_followed_through_later_commits(forked):
    forked.cli("task", "edit", "T2", "--title", "renamed")
    forked.cli("task", "done", "T2")
    forked.commit()
    forked.sh("git rebase -q other")
    tasks = {t["id"]: (t["title"], t["status"]) for t in forked.json("task", "list")}
    assert tasks["T2"][0] == "other task" != tasks["T2"][1] and tasks["T3"] == ("renamed", "done")


def test_tasks_of_the_first_release_that_share_an_id_are_both_kept(box):
    for name in ("other", "mine"):
        box.sh(f"git checkout -qb {name} main")
        box.write(".agent-memory/tasks.json", json.dumps({"tasks": [{"id": "T1", "title": name}]}))
        box.commit()
    box.sh(WAYS["merge"])
    assert [(t["id"], t["title"]) for t in box.json("task", "list")] == [
        ("T1", "mine"),
        ("T2", "other"),
    ]


def test_settings_merge_by_key(box):
    for name, key in (("other", "stop.stale"), ("mine", "guards.loops")):
        box.sh(f"git checkout -qb {name} main")
        box.cli("config", "set", "gauge.percent", "70")
        box.sh(f"printf '# {name} said so\\n{key} = false\\n' >> .agent-memory/config.toml")
        box.commit()
    box.sh(WAYS["merge"])
    merged = box.json("config")
    assert (merged["gauge"]["percent"], merged["stop"]["stale"], merged["guards"]["loops"]) == (
        70,
        False,
        False,
    )
    settings = box.read(".agent-memory/config.toml")
    assert "# other said so" in settings and "# mine said so" in settings


@pytest.mark.parametrize(
    "loss",
    ["rm -r ~/.local/share/memory-harness", "git config --remove-section merge.memory-harness"],
)
def test_without_the_tool_a_conflict_has_its_markers(forked, loss):
    forked.sh(f"{loss}; ! git merge other")
    text = forked.read("PROGRESS.md")
    assert "<<<<<<<" in text and "mine goal" in text and "other goal" in text


def test_code_that_a_clone_routes_to_the_driver_conflicts_as_ever(box):
    box.sh("echo '*.py merge=memory-harness' >> .gitattributes; git commit -qam a")
    box.sh("for b in a b; do git checkout -qb $b main; echo $b > app.py; git commit -qam $b; done")
    box.sh("! git merge a")
    assert box.read("app.py") == "<<<<<<< ours\nb\n=======\na\n>>>>>>> theirs\n"


def test_doctor_checks_the_driver_and_uninstall_removes_it(box):
    def warned():
        return "merging" in [finding["check"] for finding in box.json("doctor")["findings"]]

    assert not warned()
    for loss in ("git config --remove-section merge.memory-harness", "git rm -q .gitattributes"):
        box.sh(loss)
        assert warned()
        box.cli("doctor", "--fix")
        assert not warned()
    box.cli("uninstall")
    assert "memory-harness" not in box.read(".git/config")


@pytest.mark.parametrize(
    ("base", "working", "other", "merged"),
    [
        ("Notes.\n", "Mine.\n", "Theirs.\n", "Mine.\n"),
        (
            "## Next\na\n\n## Blockers\n\nNone.\n",
            "## Next\nb\n\n## Blockers\n\nNone.\n",
            "## Next\nc\n\n## Blockers\n\n- CI\n\n## Ideas\n\n- Cache\n",
            "## Next\nb\n\n## Blockers\n\n- CI\n\n## Ideas\n\n- Cache\n",
        ),
        (
            "## Done\n- [ ] a\n\n## 下一步\nx\n",
            "## Done\n- [ ] a\n- [x] b\n\n## 下一步\ny\n",
            "## State\n- [x] a\n\n## 下一步\nz\n",
            "## State\n- [x] a\n- [x] b\n\n## 下一步\ny\n",
        ),
        (
            "# Log\n\n## 2026-01-01\n- Next: a\n",
            "# Log\n\n## 2026-01-02\n- Next: b\n\n## 2026-01-01\n- Next: a\n",
            "# Log\n\n## 2026-01-03\n- Paid\n- Next: c\n\n## 2026-01-01\n- Next: a\n",
            "# Log\n\n## TODAY\n- Next step: b\n\n## 2026-01-03\n- Paid\n- Next: c\n"
            "\n## 2026-01-02\n- Next: b\n\n## 2026-01-01\n- Next: a\n",
        ),
    ],
)
def test_files_of_other_shapes(base, working, other, merged):
    text, lost = by_section.merge(base, working, other)
    assert text == merged.replace("TODAY", str(datetime.date.today()))
    new = set(other.split("\n")) - set(base.split("\n"))
    assert all(line in text + "\n".join(lost) for line in new if line[:1] != "#")


def test_a_later_task_can_be_picked_without_the_first(box):
    # git calls no driver for a file that one side lacks.
    box.write(".agent-memory/tasks.json", '{"version": 1, "tasks": []}\n')
    box.commit()
    box.sh("git checkout -qb other")
    for title in ("one", "two"):
        box.cli("task", "add", title)
        box.commit()
    box.sh("git checkout -q main; git cherry-pick other")
    assert [task["title"] for task in box.json("task", "list")] == ["two"]


@pytest.mark.slow
def test_a_lifted_constraint_and_rules_that_may_clash_are_pointed_out(box):
    box.cli("checkpoint", "--constraint", "Keep API v1")
    box.commit()
    for name, edit in (("other", "/API v1/d"), ("mine", "s/cart/tax/")):
        box.sh(f"git checkout -qb {name} main; sed -i '{edit}' PROGRESS.md")
        box.sh(f"echo '- Use {name}' >> .agent-memory/RULES.md; git commit -qam {name}")
    said = box.sh("git merge --no-edit other 2>&1")
    assert "out of PROGRESS.md: - Keep API v1" in said and "same place in .agent-memory/R" in said
