import pytest


def shown(box):
    return [(t["id"], t["title"], t["acceptance"]) for t in box.json("task", "list")]


def test_an_edit_changes_only_what_was_named_and_can_be_restored(box):
    box.cli("task", "add", "Cart", "--accept", "a")
    box.cli("task", "edit", "1", "--title", "CART", "--also-accept", "b")
    assert shown(box) == [("T1", "CART", ["a", "b"])]
    box.cli("task", "edit", "T1", "--accept", "c")
    assert shown(box) == [("T1", "CART", ["c"])]
    box.cli("restore", "tasks.json")
    assert shown(box) == [("T1", "CART", ["a", "b"])]


def test_a_wrong_edit_changes_nothing(box):
    box.cli("task", "add", "Cart")
    box.cli("task", "add", "Tax")
    assert "T1 has that title" in box.cli("task", "edit", "T2", "--title", "cart", status=1)
    assert "is empty" in box.cli("task", "edit", "T2", "--title", "", status=1)
    assert "--title" in box.cli("task", "edit", "T2", status=2)
    assert shown(box) == [("T1", "Cart", []), ("T2", "Tax", [])]


def test_a_removed_task_can_be_restored_and_its_id_is_not_given_again(box):
    box.cli("task", "add", "Cart", "--accept", "a")
    undo = box.cli("task", "remove", "T1").partition("memory-harness ")[2]
    assert shown(box) == []
    box.cli(*undo.split())
    assert shown(box) == [("T1", "Cart", ["a"])]
    box.cli("task", "remove", "T1")
    box.sh("rm -r .agent-memory/state")
    assert box.cli("task", "add", "Tax").startswith("Added T2")


@pytest.mark.parametrize("arguments", [("remove", "F1"), ("edit", "F1", "--title", "Other")])
def test_an_entry_of_the_feature_list_is_refused(box, arguments):
    box.write(".agent/feature_list.json", '[{"id": "F1", "title": "Login"}]')
    box.cli("task", "start", "F1")
    box.commit()
    assert "feature_list.json" in box.cli("task", *arguments, status=1)
    assert box.sh("git status --porcelain") == ""
