"""Merging a task that both sides have changed."""

import pytest

from memory_harness.memory.tasks import read as tasks
from memory_harness.memory.tasks.read import Task, TaskFile
from memory_harness.merging import tasks as task_merge


def merge(name, values, *, theirs_works=False):
    """The field settled our way and their way, given its value in the base and on each side."""
    versions = [Task(**{"id": "T1", "title": "Tax", "key": "k", name: value}) for value in values]
    texts = [tasks.as_text(TaskFile(tasks=[task])) for task in versions]
    merged = task_merge.merge(*texts, "tasks.json", theirs_works=theirs_works)
    settled = [tasks.parse(text, "tasks.json").tasks[0] for text in (merged.ours, merged.theirs)]
    return [getattr(task, name) for task in settled]


@pytest.mark.parametrize("theirs_works", [False, True])
@pytest.mark.parametrize(
    "statuses",
    [
        ("open", "active", "done"),
        ("open", "done", "active"),
        ("active", "open", "done"),
        ("active", "done", "open"),
    ],
)
def test_done_wins_whichever_side_is_working(statuses, theirs_works):
    assert merge("status", statuses, theirs_works=theirs_works) == ["done", "done"]


@pytest.mark.parametrize(
    ("name", "values", "theirs_works", "settled"),
    [
        ("status", ("done", "done", "active"), False, ["active", "active"]),
        ("status", ("done", "open", "active"), False, ["open", "open"]),
        ("status", ("done", "open", "active"), True, ["active", "active"]),
        ("closed", ("", "2030-01-01", "2030-01-02"), True, ["2030-01-02", "2030-01-02"]),
        ("acceptance", (["a"], ["a", "b"], ["a", "c"]), False, [["a", "b", "c"], ["a", "b", "c"]]),
        ("title", ("Tax", "VAT", "Duty"), False, ["VAT", "Duty"]),
    ],
)
def test_only_words_that_both_sides_changed_are_a_conflict(name, values, theirs_works, settled):
    assert merge(name, values, theirs_works=theirs_works) == settled
