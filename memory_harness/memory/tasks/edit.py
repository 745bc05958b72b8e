"""Adding, starting, closing, editing and removing tasks."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Sequence

from memory_harness.errors import Fault
from memory_harness.memory import copies, writing
from memory_harness.memory.markdown import given
from memory_harness.memory.tasks import read as tasks
from memory_harness.memory.tasks.read import Task, TaskFile
from memory_harness.project.project import Project


@contextlib.contextmanager
def _editing(project: Project) -> Iterator[tuple[TaskFile, list[Task]]]:
    """Yields the task file and every task, and saves what was changed in them.

    The project's feature list is never written: a changed feature goes into tasks.json.
    """
    with project.store.lock("memory", writing.WAIT_SECONDS):
        file = tasks.load(project)
        listed = tasks.features(project)
        known = tasks.merged(file.tasks, [feature.model_copy() for feature in listed])
        yield file, known
        ids = {task.id for task in known}
        ours = [task for task in known if task not in listed]
        unlisted = [task for task in file.tasks if task.id not in ids]
        file.tasks = ours + unlisted
        tasks.save(project, file)


def _find(known: list[Task], wanted: str) -> Task:
    for task in known:
        if task.id.lower() in (wanted.lower(), f"t{wanted}"):
            return task
    raise Fault(f"No task has the id {wanted}. `memory-harness task list` shows them.")


def _refuse_twin(others: list[Task], title: str) -> None:
    if twin := next((t for t in others if t.title.lower() == title.lower()), None):
        flag = " --reopen" if twin.status == "done" else ""
        raise Fault(
            f"{twin.id} has that title and is {twin.status}. "
            f"To work on it, run `memory-harness task start {twin.id}{flag}`."
        )


def add(project: Project, title: str, accept: Sequence[str]) -> str:
    """Returns the new task's id."""
    title = given.one_line(title, "The title")
    criteria = [given.one_line(criterion, "--accept") for criterion in accept]
    with _editing(project) as (file, known):
        _refuse_twin(known, title)
        key = os.urandom(4).hex()
        locations = project.locations
        # Only the main file counts up: no driver would see two branches give out one number.
        if locations.file_for("tasks").name == locations.shared("tasks").name:
            new_id = tasks.next_id([task.id for task in known] + file.removed)
        else:
            new_id = f"T-{key[:5]}"
        known.append(
            Task(id=new_id, title=title, acceptance=criteria, created=writing.today(), key=key)
        )
    return new_id


def start(project: Project, task_id: str, *, reopen: bool) -> Task:
    with _editing(project) as (_, known):
        chosen = _find(known, task_id)
        if chosen.status == "done" and not reopen:
            raise Fault(f"{chosen.id} is closed. If the user wants it redone, add --reopen.")
        if chosen.status == "done" and chosen in tasks.features(project):
            raise Fault(f"The project's feature list closes {chosen.id}. Reopen it there.")
        for other in known:
            if other.status == "active":
                other.status = "open"
        chosen.status = "active"
        chosen.closed = ""
    return chosen


def close(project: Project, task_id: str | None) -> Task:
    """With no id, this closes the active task."""
    with _editing(project) as (_, known):
        active = next((t for t in known if t.status == "active"), None)
        chosen = _find(known, task_id) if task_id else active
        if chosen is None:
            raise Fault("No task is active. Name one: `memory-harness task done ID`.")
        chosen.status = "done"
        chosen.closed = chosen.closed or writing.today()
    return chosen


def _to_overwrite(project: Project, known: list[Task], task_id: str) -> Task:
    """Find a task that may be overwritten, and keep the file as it stands for `restore`."""
    chosen = _find(known, task_id)
    file = project.locations.file_for("tasks")
    if any(feature.id == chosen.id for feature in tasks.features(project)):
        listed = project.locations.file_for("features").name
        raise Fault(f"{chosen.id} comes from {listed}, which is never written. Change it there.")
    copies.add(project.store, file, file.read() or tasks.as_text(TaskFile(tasks=[])))
    return chosen


def edit(
    project: Project, task_id: str, title: str | None, accept: Sequence[str], also: Sequence[str]
) -> Task:
    """`accept`, if there is any, replaces the criteria; `also` adds to them."""
    criteria = [given.one_line(criterion, "--accept") for criterion in accept]
    more = [given.one_line(criterion, "--also-accept") for criterion in also]
    with _editing(project) as (_, known):
        chosen = _to_overwrite(project, known, task_id)
        if title is not None:
            chosen.title = given.one_line(title, "The title")
            _refuse_twin([t for t in known if t is not chosen], chosen.title)
        chosen.acceptance = list(dict.fromkeys([*(criteria or chosen.acceptance), *more]))
    return chosen


def remove(project: Project, task_id: str) -> Task:
    with _editing(project) as (file, known):
        chosen = _to_overwrite(project, known, task_id)
        known.remove(chosen)
        file.tasks.remove(chosen)
        file.removed.append(chosen.id)
    return chosen
