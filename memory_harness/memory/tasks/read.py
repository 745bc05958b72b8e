"""tasks.json, and a project's own feature list read beside it."""

from __future__ import annotations

import json
import time
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from memory_harness.errors import Fault
from memory_harness.project.file import File
from memory_harness.project.project import Project
from memory_harness.system import files
from memory_harness.text import decoding

_FEATURE_TITLES = ("title", "name", "description", "feature")
_FEATURE_CRITERIA = ("acceptance", "acceptance_criteria", "criteria", "steps", "verification")
_EDITABLE = ("title", "status", "closed")
BOOKKEEPING = {"key", "changed"}
_FINISHED = ("done", "passing", "passed", "complete", "completed", "closed")

Status = Literal["open", "active", "done"]


class Task(BaseModel):
    model_config = ConfigDict(extra="allow")

    id: str
    title: str
    status: Status = "open"
    acceptance: list[str] = []
    created: str = ""
    closed: str = ""
    key: str = ""  # Random, so that a merge can tell two tasks that were given one id.
    # When each field and criterion last changed. Only a task in several files needs this.
    changed: dict[str, int] = {}


class TaskFile(BaseModel):
    model_config = ConfigDict(extra="allow")

    version: Literal[1] = 1
    tasks: list[Task]
    removed: list[str] = []  # Notes and commits may still name these ids, so none is reused.


def read_json(file: File) -> Any:
    return _json(file.read(masked=False), file.name)


def _json(content: str, name: str) -> Any:
    if conflict := decoding.conflict(content, name):
        raise Fault(f"{conflict} Keep both sides' tasks, each with an id of its own.")
    try:
        return json.loads(content) if content.strip() else None
    except (ValueError, RecursionError) as error:
        raise Fault(f"{name} is not valid JSON ({error}). Correct it, or restore it.") from None


def parse(content: str, name: str) -> TaskFile:
    values = _json(content, name)
    try:
        return TaskFile(tasks=[]) if values is None else TaskFile.model_validate(values)
    except ValidationError as invalid:
        first = invalid.errors()[0]
        where = ".".join(map(str, first["loc"])) or "its top level"
        raise Fault(f"{name}: {where}: {first['msg']}. Correct it, or restore it.") from None


def read(file: File) -> TaskFile:
    return parse(file.read(masked=False), file.name)


def as_text(file: TaskFile) -> str:
    values = file.model_dump(exclude=None if file.removed else {"removed"})
    values["tasks"] = [
        {name: value for name, value in task.items() if value or name not in BOOKKEEPING}
        for task in values["tasks"]
    ]
    return json.dumps(values, indent=2, ensure_ascii=False) + "\n"


def combined(layers: list[TaskFile]) -> TaskFile:
    """The main file, which comes first, and the branches' files as one.

    A task that stands in several has each field as it was last changed, or else as in the first.
    """
    main, *branches = layers
    of_branches: dict[str, Task] = {}
    for branch in branches:
        for task in branch.tasks:
            of_branches[task.id] = _latest(of_branches.get(task.id, task), task)
    tasks = []
    for task in main.tasks:
        tasks.append(_latest(task, of_branches.pop(task.id, task)))
    tasks += of_branches.values()
    # A task that stands in the main file is gone only if a branch has removed it.
    gone = set(main.removed) - {task.id for task in main.tasks}
    for branch in branches:
        gone.update(branch.removed)
    kept = [task for task in tasks if task.id not in gone]
    removed = list(dict.fromkeys(name for layer in layers for name in layer.removed))
    return main.model_copy(update={"tasks": kept, "removed": removed})


def _latest(first: Task, other: Task) -> Task:
    """The first, with what has been changed more recently in the other."""
    newer = {name: at for name, at in other.changed.items() if at > first.changed.get(name, 0)}
    values = {name: getattr(other, name) for name in newer if name in _EDITABLE}
    # Criteria go one by one, so that two branches can each add theirs.
    kept = [c for c in first.acceptance if c in other.acceptance or files.digest(c) not in newer]
    added = [c for c in other.acceptance if c not in kept and files.digest(c) in newer]
    values |= {"acceptance": kept + added, "changed": first.changed | newer}
    return first.model_copy(update=values, deep=True)


def load(project: Project) -> TaskFile:
    """The tasks of the main file and of every branch's."""
    layers = {file.name: read(file) for file in project.locations.layers("tasks")}
    whole = combined(list(layers.values()))
    own = layers[project.locations.file_for("tasks").name]
    # A task that this branch has started is the active one, whatever the others have started.
    if started := {task.id for task in own.tasks if task.status == "active"}:
        for task in whole.tasks:
            if task.status == "active" and task.id not in started:
                task.status = "open"
    return whole


def save(project: Project, whole: TaskFile) -> None:
    """Where there are several files, only what has changed goes into the one that is written."""
    file = project.locations.file_for("tasks")
    if len(project.locations.layers("tasks")) == 1:
        file.write(as_text(whole))
        return
    before = load(project)
    own = read(file)
    earlier = {task.id: task for task in before.tasks}
    kept = {task.id: task for task in own.tasks}
    for task in whole.tasks:
        old = earlier.get(task.id)
        edited = _edited_parts(old, task) if old else []
        for name in edited:
            # The change must count as the later one, even if the clock was set back.
            task.changed[name] = max(int(time.time()), task.changed.get(name, 0) + 1)
        if edited or not old:
            kept[task.id] = task
    own.removed += [name for name in whole.removed if name not in before.removed]
    own.tasks = [task for task in kept.values() if task.id not in whole.removed]
    file.write(as_text(own))


def _edited_parts(old: Task, new: Task) -> list[str]:
    """The names of the fields that differ, and the digest of each criterion that only one has."""
    fields = [name for name in _EDITABLE if getattr(old, name) != getattr(new, name)]
    criteria = set(old.acceptance) ^ set(new.acceptance)
    return fields + [files.digest(criterion) for criterion in criteria]


def next_id(used: list[str]) -> str:
    numbers = [int(name[1:]) for name in used if name[:1] == "T" and name[1:].isdecimal()]
    return f"T{max(numbers, default=0) + 1}"


def features(project: Project) -> list[Task]:
    file = project.locations.file_for("features")
    values = read_json(file)
    if values is None:
        return []
    candidates = values.values() if isinstance(values, dict) else [values]
    for candidate in candidates:
        if isinstance(candidate, list) and all(isinstance(entry, dict) for entry in candidate):
            return [_feature(entry) for entry in candidate]
    raise Fault(f"{file.name} holds no list of features. Make it a JSON list of objects.")


def _feature(entry: dict[str, Any]) -> Task:
    titles = [str(entry[key]) for key in _FEATURE_TITLES if entry.get(key)]
    title = ": ".join(titles[:2]) or json.dumps(entry, ensure_ascii=False)
    criteria: Any = next((entry[key] for key in _FEATURE_CRITERIA if entry.get(key)), [])
    if not isinstance(criteria, list):
        criteria = [criteria]
    # A feature with no id is known by its title, since its place in the list may change.
    feature_id = entry.get("id", f"F-{files.digest(title)[:5]}")
    return Task(
        id=str(feature_id),
        title=title,
        status=_feature_status(entry),
        acceptance=[str(criterion) for criterion in criteria],
    )


def _feature_status(entry: dict[str, Any]) -> Status:
    status = str(entry.get("status", "")).lower().replace("-", "_").replace(" ", "_")
    passes = str(entry.get("passes", entry.get("done"))).lower() == "true"
    if passes or status in _FINISHED:
        return "done"
    return "active" if status in ("active", "in_progress") else "open"


def merged(own: list[Task], listed: list[Task]) -> list[Task]:
    """A feature that was started or closed here stands in tasks.json, until its list closes it."""
    closed = {task.id for task in listed if task.status == "done"}
    kept = [task for task in own if task.id not in closed or task.status == "done"]
    ids = {task.id for task in kept}
    return kept + [task for task in listed if task.id not in ids]


def everything(project: Project) -> list[Task]:
    return merged(load(project).tasks, features(project))


def by_status(project: Project) -> list[Task]:
    order = ("active", "open", "done")
    return sorted(everything(project), key=lambda task: order.index(task.status))
