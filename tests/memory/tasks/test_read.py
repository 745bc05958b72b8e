"""Several task files, and a project's feature list, read as one list."""

import pytest

from memory_harness.memory.tasks import read as tasks
from memory_harness.memory.tasks.read import Task, TaskFile
from memory_harness.system import files


def file_of(*ids, removed=()):
    return TaskFile(tasks=[Task(id=name, title=name) for name in ids], removed=list(removed))


@pytest.mark.parametrize(
    ("main", "branch", "ids"),
    [
        (file_of("T1"), file_of("T-a", "T1"), ["T1", "T-a"]),
        (file_of("T1", "T2"), file_of(removed=["T1"]), ["T2"]),
        (file_of(removed=["T1"]), file_of("T1"), []),
        (file_of("T1", removed=["T1"]), file_of(), ["T1"]),
    ],
)
def test_the_main_files_tasks_come_first_and_removed_ones_are_gone(main, branch, ids):
    assert [task.id for task in tasks.combined([main, branch]).tasks] == ids


@pytest.mark.parametrize(("changed_at", "title"), [(4, "main"), (5, "main"), (6, "branch")])
def test_a_field_is_as_it_was_last_changed_and_each_side_keeps_its_criteria(changed_at, title):
    main = Task(id="T1", title="main", acceptance=["a"], changed={"title": 5})
    changed = {"title": changed_at, files.digest("b"): 1}
    branch = Task(id="T1", title="branch", acceptance=["b"], changed=changed)
    (task,) = tasks.combined([TaskFile(tasks=[main]), TaskFile(tasks=[branch])]).tasks
    assert (task.title, task.acceptance) == (title, ["a", "b"])


@pytest.mark.parametrize(
    ("used", "free"), [([], "T1"), (["T9", "T10"], "T11"), (["T-12345", "F7", "T2"], "T3")]
)
def test_the_next_id_follows_the_highest_number(used, free):
    assert tasks.next_id(used) == free
