"""`--finished` ends a goal, and everything that reads the progress file takes that as in order."""

import pytest

from memory_harness.mcp_server import Tools
from memory_harness.memory.progress.place import FINISHED

STATE = ("--done", "Totals", "--constraint", "Cents only", "--blocker", "No tax table")
LAYOUTS = {
    "labels": "Goal: Ship the shop\nDone: totals\nBlockers: tax table\nNext step: Add tax\n",
    "a to-do list": "# Notes\n\n## Goal\nShip the shop\n\n## TODO\n- [ ] Someday, a blog\n",
    "a log": "# Log\n\n## Goal\nShip the shop\n\n## 2020-01-01\n- Next: Add carts\n\n"
    "## 2020-01-02\n- Done: carts\n- Blockers: tax table\n- Next: Add tax\n",
    "a prompt": "Original prompt: Ship the shop\n\n## Next steps\n- Add tax\n",
    "a table": "| Goal | Ship the shop |\n| Next step | Add tax |\n",
    "Chinese": "## 目标\nShip the shop\n\n## 已完成\n- 合计\n\n## 下一步\nAdd tax\n",
    "flat": "# Goal\nShip the shop\n\n# Next step\nAdd tax\n",
    "no file": "",
}


def read(box):
    status = box.json("status")
    return status["goal"], status["next"], status["finished"]


def test_the_goal_goes_with_its_items_and_the_rest_stays(box, agent):
    box.write("PROGRESS.md", box.read("PROGRESS.md") + "\n## Contacts\nAsk Mei about tax.\n")
    box.commit()
    agent.run("checkpoint", *STATE)
    agent.write("cart.py")
    said = agent.run("handoff", "--done", "Rounded the zloty", "--finished", "-m", "Cart")
    assert 'Finished: "Ship the shop."' in said and "Committed" in said
    content = box.read("PROGRESS.md")
    for gone in ("Ship the shop", "Totals", "zloty", "tax table", "Write the cart"):
        assert gone not in content
    assert "Cents only" in content and "Ask Mei about tax." in content
    assert read(box) == ("", "", True) and box.sh("git status --porcelain") == ""
    assert "Rounded the zloty" in box.cli("recall", "zloty")
    assert agent.last.notice == "" and agent.stop().decision == ""


@pytest.mark.parametrize("set_up", ["default", "per branch", "private"])
def test_a_finished_file_is_in_order_also_twice_in_a_row(bare, set_up):
    bare.cli("install", *(["--private"] if set_up == "private" else []))
    if set_up == "per branch":
        bare.cli("config", "set", "memory.per_branch", "true")
    bare.cli("checkpoint", "--goal", "Ship the shop", "--next", "Add tax")
    bare.cli("decide", "Cents", "--why", "Exact", "--rejected", "Floats: drift")
    bare.commit()
    bare.sh("git switch -qc cart")
    agent = bare.agent()
    agent.start()
    for more in (["--done", "Cart"], ["--done", "Typo"], []):
        agent.prompt()
        agent.write("cart.py")
        assert "Committed" in agent.run("handoff", "--finished", "-m", "Work", *more)
        assert agent.stop().decision == "" and bare.json("status")["stale"] == []
    agent.end()
    bundle = bare.agent().start().context
    assert FINISHED in bundle and "--finished, not --next" in bundle
    for alarm in ("Ship the shop", "says nothing yet", "OUT OF DATE", "without a handoff"):
        assert alarm not in bundle
    assert "the last one is finished" in bare.cli("status")
    assert all(answer["answer"] for answer in bare.json("drill"))
    findings = bare.json("doctor", status=None)["findings"]
    assert not [one for one in findings if "PROGRESS" in one["detail"] and one["level"] != "ok"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_can_be_finished_and_begun_again(box, layout):
    box.write("PROGRESS.md", LAYOUTS[layout])
    box.cli("checkpoint", "--finished")
    once = box.read("PROGRESS.md")
    assert read(box) == ("", "", True) and "tax" not in box.json("status")["blockers"]
    box.cli("checkpoint", "--finished")
    assert box.read("PROGRESS.md") == once
    box.cli("checkpoint", "--goal", "A blog", "--done", "Outline", "--next", "Draft")
    assert read(box) == ("A blog", "Draft", False) and "<!-- goal" not in box.read("PROGRESS.md")


def test_a_file_from_windows_stays_one(box):
    box.write("PROGRESS.md", LAYOUTS["labels"].replace("\n", "\r\n").encode("utf-16"))
    box.cli("checkpoint", "--finished")
    content = (box.root / "PROGRESS.md").read_bytes().decode("utf-16")
    assert read(box) == ("", "", True) and content.count("\n") == content.count("\r\n")


def test_an_adopted_file_keeps_its_owners_record_of_what_is_complete(bare):
    bare.write("HANDOFF.md", "## Goal\nShip\n\n## Completed\n- Version 1\n\n## Next step\nTax\n")
    bare.commit()
    bare.cli("install")
    bare.cli("checkpoint", "--done", "Totals")
    bare.cli("checkpoint", "--finished")
    content = bare.read("HANDOFF.md")
    assert "- Version 1" in content and "Totals" not in content and read(bare) == ("", "", True)


@pytest.mark.parametrize("command", [["checkpoint"], ["handoff", "app.py", "-m", "Work"]])
def test_a_finished_goal_has_no_next_step(box, command):
    said = box.cli(*command, "--finished", "--next", "More", status=2)
    assert "either --finished or --next" in said and read(box)[0] == "Ship the shop."


def test_one_call_can_finish_a_goal_and_begin_another(box, agent):
    agent.run("checkpoint", *STATE)
    agent.run("checkpoint", "--done", "Zloty", "--finished", "--goal", "Blog", "--next", "Draft")
    assert read(box) == ("Blog", "Draft", False) and agent.last.notice == ""
    assert "Totals" not in box.read("PROGRESS.md") and "Zloty" in box.cli("recall", "zloty")


def test_a_goal_that_is_given_with_no_step_names_the_one_that_ends(box):
    assert "is not an open goal" in box.cli("checkpoint", "--finished", "--goal", "Blog", status=1)
    assert read(box)[0] == "Ship the shop."
    for _ in range(2):
        box.cli("checkpoint", "--finished", "--goal", "ship the shop")
        assert read(box) == ("", "", True)


def test_the_goal_after_a_finished_one_is_no_drift(agent):
    agent.run("checkpoint", "--finished")
    agent.run("checkpoint", "--goal", "Blog", "--next", "Draft")
    assert agent.last.notice == ""
    agent.run("checkpoint", "--goal", "Forum")
    assert 'from "Blog" to "Forum"' in agent.last.notice


def test_an_active_task_is_pointed_out_and_stays_active(box):
    box.cli("task", "add", "Cart", "--accept", "Adds up")
    box.cli("task", "start", box.json("task", "list")[0]["id"])
    assert "task done" in box.cli("checkpoint", "--finished")
    assert box.json("task", "list")[0]["status"] == "active"


def test_the_tool_finishes_a_goal(box):
    tools = Tools(lambda: box.project)
    with pytest.raises(Exception, match="no next step"):
        tools.checkpoint(next="More", finished=True)
    assert "Finished" in tools.checkpoint(done=("Totals",), finished=True)
    assert read(box) == ("", "", True)


@pytest.mark.parametrize("joining", ["merge -q --no-edit", "rebase -q"])
@pytest.mark.parametrize("finisher", ["main", "cart"])
def test_no_merge_revives_a_finished_goal(box, joining, finisher):
    box.cli("checkpoint", *STATE)
    box.commit()
    box.sh("git branch cart")
    for branch in ("cart", "main"):
        box.sh(f"git switch -q {branch}")
        box.cli("checkpoint", *(["--finished"] if branch == finisher else ["--done", "Logo"]))
        box.commit()
    box.sh(f"git {joining} cart")
    content = box.read("PROGRESS.md")
    assert read(box) == ("", "", True) and "Totals" not in content and "Cents only" in content
    assert "None.\n- Logo" not in content and "- Logo\nNone." not in content


@pytest.mark.parametrize(
    ("on_cart", "on_main", "step"),
    [(["--goal", "Blog"], ["--done", "Logo"], "Write the cart."), ([], ["--next", "Tax"], "Tax")],
)
def test_a_merge_ends_no_other_goal_nor_one_that_has_moved_on(box, on_cart, on_main, step):
    box.sh("git switch -qc cart")
    box.cli("checkpoint", "--done", "Cart", *on_cart)
    box.cli("checkpoint", "--finished")
    box.commit()
    box.sh("git switch -q main")
    box.cli("checkpoint", *on_main)
    box.commit()
    box.sh("git merge -q --no-edit cart")
    assert read(box) == ("Ship the shop.", step, False)


@pytest.mark.parametrize("given_again", [False, True])
def test_a_goal_that_a_branchs_own_file_finished_is_labelled_and_then_folded(box, given_again):
    box.cli("config", "set", "memory.per_branch", "true")
    box.commit()
    box.sh("git switch -qc cart")
    box.cli("checkpoint", "--done", "Cart")
    box.cli("checkpoint", "--finished")
    box.commit()
    box.sh("git switch -q main && git merge -q cart && git branch -qd cart")
    assert "The goal was finished on another branch" in box.cli("boot")
    if given_again:
        box.cli("checkpoint", "--goal", "Ship the shop.")
        assert "The goal was finished" not in box.cli("boot")
    box.cli("gc")
    assert box.json("status")["finished"] != given_again and "- None" not in box.read("PROGRESS.md")


def test_a_finished_goal_that_a_merge_keeps_is_labelled(box):
    box.sh("git switch -qc cart")
    box.cli("checkpoint", "--finished", "--goal", "Blog", "--next", "Draft")
    box.commit()
    box.sh("git switch -q main")
    box.cli("checkpoint", "--done", "Logo")
    box.commit()
    box.sh("git merge -q --no-edit cart")
    assert "was marked finished" in box.json("status")["goal_label"]
    box.cli("checkpoint", "--goal", "Ship the shop.")
    assert box.json("status")["goal_label"] == ""


def test_a_job_of_one_turn_can_be_named_and_finished_in_one_call(box, agent):
    agent.run("checkpoint", "--finished")
    agent.write("cart.py")
    said = agent.run(
        "handoff", "--goal", "Fix a typo", "--done", "Fixed", "--finished", "-m", "Fix"
    )
    assert "Committed" in said and read(box) == ("", "", True) and agent.stop().decision == ""


def test_other_words_for_the_goal_are_answered_with_the_goal_and_the_way_to_end_it(box):
    said = box.cli("checkpoint", "--finished", "--goal", "Get the shop out", status=1)
    assert 'To finish "Ship the shop.", leave out --goal' in said


def test_finishing_one_goal_and_beginning_another_can_be_repeated(box, agent):
    arguments = ("--done", "Totals", "--finished", "--goal", "Blog", "--next", "Draft")
    assert "Finished" in agent.run("checkpoint", *arguments)
    assert "Finished" not in agent.run("checkpoint", *arguments)
    assert read(box) == ("Blog", "Draft", False) and "Totals" not in box.read("PROGRESS.md")
