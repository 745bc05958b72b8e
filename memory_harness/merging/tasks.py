"""Merging two task files, task by task and field by field."""

from __future__ import annotations

import contextlib
import json
from typing import Any

from memory_harness.errors import Fault
from memory_harness.memory.tasks import read as tasks
from memory_harness.memory.tasks.read import Task, TaskFile
from memory_harness.merging import by_entry, text
from memory_harness.merging.text import Merged

# Nobody writes these, so two values are nothing for a person to choose between.
_AUTOMATIC = ("created", "closed", "key", "changed")


def merge(base: str, ours: str, theirs: str, name: str, *, theirs_works: bool) -> Merged:
    """git's merge stands if it is clean and holds the right tasks.

    Tasks are much alike line for line, so git can put one's change on another, or leave two active.
    """
    files = [tasks.parse(content, name) for content in (base, ours, theirs)]
    first = _Merge(theirs_works=theirs_works, favours_theirs=False)
    our_way = first.file(*files)
    their_way = _Merge(theirs_works=theirs_works, favours_theirs=True).file(*files)
    clean = text.by_git(base, ours, theirs)
    if clean is not None and our_way == their_way:
        with contextlib.suppress(Fault):
            if _unordered(tasks.parse(clean, name)) == _unordered(our_way):
                return Merged(clean, clean, first.lost)
    return Merged(tasks.as_text(our_way), tasks.as_text(their_way), first.lost)


def _unordered(file: TaskFile) -> TaskFile:
    by_id = sorted(file.tasks, key=lambda task: task.id)
    return file.model_copy(update={"tasks": by_id, "removed": sorted(file.removed)})


def _same(task: Task, others: list[Task], *, by_id: bool) -> Task | None:
    """The same task among the others. One with no key is known by its title, or else by its id."""
    keyless = [other for other in others if not (other.key and task.key)]
    best_first = [other for other in others if task.key and other.key == task.key]
    best_first += [other for other in keyless if (other.id, other.title) == (task.id, task.title)]
    best_first += [other for other in keyless if other.title == task.title]
    if by_id:
        best_first += [other for other in keyless if (other.id, other.key) == (task.id, task.key)]
    return best_first[0] if best_first else None


def _twin(task: Task, old: Task | None, ours: list[Task], theirs: list[Task]) -> Task | None:
    """Our version of their task. Two that the sides added under one title are one task."""
    if found := _same(old or task, ours, by_id=old is not None):
        return found
    namesakes = (other for other in ours if other.title == (old or task).title)
    return next((other for other in namesakes if not _same(other, theirs, by_id=False)), None)


def _is_changed(task: Task, old: Task) -> bool:
    """Starting another task sets this one back to open, which is no change to it."""
    if (old.status, task.status) == ("active", "open"):
        task = task.model_copy(update={"status": "active"})
    ignored = {"id", "changed"}
    return task.model_dump(exclude=ignored) != old.model_dump(exclude=ignored)


class _Merge:
    """One pass, in which every conflict is settled in favour of one side."""

    def __init__(self, *, theirs_works: bool, favours_theirs: bool) -> None:
        self._theirs_works = theirs_works
        self._favours_theirs = favours_theirs
        self.lost: list[str] = []

    def file(self, base: TaskFile, ours: TaskFile, theirs: TaskFile) -> TaskFile:
        """Of two tasks with one id, theirs gets another: in a rebase, ours is already public."""
        paired: dict[int, Task] = {}  # By the identity of our task, since two may be equal.
        newcomers: list[Task] = []
        started: list[Task] = []  # On the working side.
        for task in theirs.tasks:
            old = _same(task, base.tasks, by_id=True)
            unpaired = [other for other in ours.tasks if id(other) not in paired]
            if twin := _twin(task, old, unpaired, theirs.tasks):
                paired[id(twin)] = self._task(old, twin, task)
                working = task if self._theirs_works else twin
                if working.status == "active":
                    started.append(paired[id(twin)])
            elif old is None or (_is_changed(task, old) and self._favours_theirs):
                newcomers.append(task)
        merged = []
        for task in ours.tasks:
            old = _same(task, base.tasks, by_id=True)
            if id(task) in paired:
                merged.append(paired[id(task)])
            elif old is None or (_is_changed(task, old) and not self._favours_theirs):
                merged.append(task.model_copy())
                if not self._theirs_works:
                    started.append(merged[-1])
        newcomers = self._with_free_ids(newcomers, merged, base, ours, theirs)
        merged += newcomers
        if self._theirs_works:
            started += newcomers
        _leave_one_active(merged, started)
        present = {task.id for task in merged}
        gone = (name for name in ours.removed + theirs.removed if name not in present)
        others = self._fields(*(file.model_extra or {} for file in (base, ours, theirs)))
        return TaskFile(tasks=merged, removed=list(dict.fromkeys(gone)), **others)

    def _with_free_ids(
        self, new: list[Task], merged: list[Task], base: TaskFile, ours: TaskFile, theirs: TaskFile
    ) -> list[Task]:
        used = [task.id for task in ours.tasks + theirs.tasks] + ours.removed + theirs.removed
        placed: list[Task] = []
        for task in new:
            taken = [other.id for other in merged + placed]
            if not _same(task, base.tasks, by_id=True):
                taken += ours.removed
            free = task.id
            if free in taken:
                free = tasks.next_id(used)
                used.append(free)
                self.lost.append(f"Task {task.id} ({task.title}) is now {free}.")
            placed.append(task.model_copy(update={"id": free}))
        return placed

    def _task(self, base: Task | None, ours: Task, theirs: Task) -> Task:
        old = base.model_dump() if base else {}
        values = self._fields(old, ours.model_dump(), theirs.model_dump())
        return Task.model_validate(values | {"id": ours.id})

    def _fields(
        self, base: dict[str, Any], ours: dict[str, Any], theirs: dict[str, Any]
    ) -> dict[str, Any]:
        values = {}
        for name in ours | theirs:
            value = self._value(name, base.get(name), ours.get(name), theirs.get(name))
            is_null_on_purpose = name in ours and name in theirs
            if value is not None or is_null_on_purpose:
                values[name] = value
        return values

    def _value(self, name: str, base: Any, ours: Any, theirs: Any) -> Any:
        if ours == base:
            return theirs
        if theirs in (base, ours):
            return ours
        working, other = (theirs, ours) if self._theirs_works else (ours, theirs)
        if name == "status":
            return "done" if other == "done" else working
        if name in _AUTOMATIC:
            return working or other
        if name == "acceptance":
            versions = (_quoted(version or []) for version in (base, ours, theirs))
            merged = by_entry.of_lines(*versions)
            lines = text.lines_of(merged.theirs if self._favours_theirs else merged.ours)
            return [json.loads(line) for line in lines]
        return theirs if self._favours_theirs else ours


def _leave_one_active(merged: list[Task], started: list[Task]) -> None:
    """The task that the working side has started stays active, or else the first active one."""
    active = [task for task in started + merged if task.status == "active"]
    for task in active:
        if task is not active[0]:
            task.status = "open"


def _quoted(criteria: list[str]) -> list[str]:
    """One line for each criterion, even for one that has several."""
    return [json.dumps(criterion, ensure_ascii=False) for criterion in criteria]
