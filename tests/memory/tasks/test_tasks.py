"""The task commands, and what the boot bundle says of tasks."""


def test_the_active_task_is_in_the_bundle_and_a_closed_one_stays_closed(box):
    box.cli("task", "add", "Discount codes", "--accept", "Expired codes fail")
    box.cli("task", "add", "Tax")
    box.cli("task", "start", "T2")
    box.cli("task", "start", "1")
    assert "Active task T1: Discount codes\n- Done when: Expired" in box.agent().start().context
    box.cli("task", "done")
    assert "--reopen" in box.cli("task", "start", "T1", status=1)
    assert "--reopen" in box.cli("task", "add", "discount codes", status=1)
    assert [(t["id"], t["status"]) for t in box.json("task", "list")] == [
        ("T2", "open"),
        ("T1", "done"),
    ]


def test_a_broken_task_file_is_named_and_not_overwritten(box):
    box.write(".agent-memory/tasks.json", '{"tasks": [\n{]}')
    assert "line 2" in box.cli("task", "add", "x", status=1)
    reply = box.agent().start()
    assert "tasks.json is not valid JSON" in reply.notice and "Write the cart" in reply.context
