"""Merging two task files, task by task and field by field."""

from __future__ import annotations

from typing import Any

from memory_harness.memory import tasks
from memory_harness.memory.tasks import Task, TaskFile


def merge(
    base: TaskFile, ours: TaskFile, theirs: TaskFile, *, theirs_works: bool
) -> tuple[TaskFile, list[str]]:
    """The merged file, and the values that lost.

    Of two tasks with one id, git's "theirs" gets another: in a rebase, "ours" is already public.
    """
    merged, lost, paired = list(ours.tasks), list[str](), set[int]()
    used = (
        [task.id for file in (ours, theirs) for task in file.tasks] + ours.removed + theirs.removed
    )
    newcomers, started = [], []
    for task in theirs.tasks:
        old = _same(task, base.tasks, by_id=True)
        twin = _same(old or task, ours.tasks, by_id=bool(old))
        if twin and id(twin) not in paired:
            paired.add(id(twin))
            winner, loser = (task, twin) if theirs_works else (twin, task)
            both = _fields(old, winner, loser, lost).model_copy(update={"id": twin.id})
            merged[[id(t) for t in merged].index(id(twin))] = both
            started += [both] * (winner.status == "active")
        elif task != old:
            newcomers.append(task)
    for old in base.tasks:  # One that they removed goes, unless we have changed it.
        if not _same(old, theirs.tasks, by_id=True) and old in merged:
            merged.remove(old)
            lost.append(f"Removed task {old.id}: {'; '.join([old.title, *old.acceptance])}")
    for task in newcomers:
        if task.id in [*(other.id for other in merged), *ours.removed]:
            used.append(tasks.next_id(used))
            lost.append(f"Task {task.id} ({task.title}) is now {used[-1]}.")
            task = task.model_copy(update={"id": used[-1]})
        merged.append(task)
        started += [task] * (theirs_works and task.status == "active")
    active = [task for task in merged if task.status == "active"]
    chosen = [task for task in started if task in active] or active
    for task in active:
        task.status = "active" if task is chosen[0] else "open"
    present = {task.id for task in merged}
    removed = [name for name in dict.fromkeys(ours.removed + theirs.removed) if name not in present]
    return ours.model_copy(update={"tasks": merged, "removed": removed}), lost


def _same(task: Task, others: list[Task], *, by_id: bool) -> Task | None:
    """A task from before keys were given is known by its title, or else by its id."""
    keyless = [other for other in others if not (other.key and task.key)]
    found = [other for other in others if task.key and other.key == task.key]
    found += [other for other in keyless if (other.id, other.title) == (task.id, task.title)]
    found += [other for other in keyless if other.title == task.title]
    found += [other for other in keyless if by_id and other.id == task.id and other.key == task.key]
    return next(iter(found), None)


def _fields(base: Task | None, winner: Task, loser: Task, lost: list[str]) -> Task:
    old: dict[str, Any] = base.model_dump() if base else {}
    values, other = winner.model_dump(), loser.model_dump()
    for name, value in other.items():
        if name == "id" or value in (old.get(name), values.get(name)):
            continue
        if name == "acceptance":
            was = old.get(name, [])
            kept = [c for c in values[name] if c in value or c not in was]
            values[name] = kept + [c for c in value if c not in was and c not in kept]
        elif values.get(name) in (old.get(name), "") or (name, value) == ("status", "done"):
            values[name] = value
        elif name == "title":
            lost.append(f"Task {winner.id} was also called: {value}")
    return Task.model_validate(values)
