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


class Task(BaseModel):
    model_config = ConfigDict(extra="allow")

    id: str
    title: str
    status: Literal["open", "active", "done"] = "open"
    acceptance: list[str] = []
    created: str = ""
    closed: str = ""
    key: str = ""  # Random, so that a merge can tell two tasks that were given one id.
    changed: dict[str, int] = {}  # When each field and criterion was, if it is in several files.


class TaskFile(BaseModel):
    model_config = ConfigDict(extra="allow")

    version: Literal[1] = 1
    tasks: list[Task]
    removed: list[str] = []  # Ids that notes and commits may still name, so never given again.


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
    """Of a task that stands in several, each field as last changed, or else as in the first."""
    found: dict[str, Task] = {}
    for task in (task for layer in layers[1:] for task in layer.tasks):
        found[task.id] = _latest(found.get(task.id, task), task)
    removed = list(dict.fromkeys(name for layer in layers for name in layer.removed))
    main = [_latest(task, found.pop(task.id, task)) for task in layers[0].tasks]
    gone = set(removed) - {task.id for task in main} | {n for f in layers[1:] for n in f.removed}
    tasks = [task for task in (*main, *found.values()) if task.id not in gone]
    return layers[0].model_copy(update={"tasks": tasks, "removed": removed})


def _latest(first: Task, other: Task) -> Task:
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
    own = layers[project.locations.of("tasks").name]
    if started := {task.id for task in own.tasks if task.status == "active"}:
        for task in whole.tasks:
            task.status = (
                "open" if task.status == "active" and task.id not in started else task.status
            )
    return whole


def save(project: Project, whole: TaskFile) -> None:
    """Where there are several files, only what has changed goes into the one that is written."""
    file = project.locations.of("tasks")
    if project.locations.layers("tasks")[1:]:
        before = load(project)
        own = read(file)
        was = {task.id: task for task in before.tasks}
        kept = {task.id: task for task in own.tasks}
        for task in whole.tasks:
            old = was.get(task.id)
            edited = [n for n in _EDITABLE if old and getattr(old, n) != getattr(task, n)]
            edited += map(files.digest, {*old.acceptance} ^ {*task.acceptance} if old else ())
            task.changed |= {n: max(int(time.time()), task.changed.get(n, 0) + 1) for n in edited}
            if edited or not old:
                kept[task.id] = task
        own.removed += [name for name in whole.removed if name not in before.removed]
        own.tasks = [task for task in kept.values() if task.id not in whole.removed]
        whole = own
    file.write(as_text(whole))


def next_id(used: list[str]) -> str:
    numbers = [int(name[1:]) for name in used if name[:1] == "T" and name[1:].isdecimal()]
    return f"T{max(numbers, default=0) + 1}"


def features(project: Project) -> list[Task]:
    file = project.locations.of("features")
    name = file.name
    values = read_json(file)
    if values is None:
        return []
    lists = values.values() if isinstance(values, dict) else [values]
    entries = next(
        (v for v in lists if isinstance(v, list) and all(isinstance(e, dict) for e in v)), None
    )
    if entries is None:
        raise Fault(f"{name} holds no list of features. Make it a JSON list of objects.")
    return [_feature(entry) for entry in entries]


def _feature(entry: dict[str, Any]) -> Task:
    titles = [str(entry[key]) for key in _FEATURE_TITLES if entry.get(key)]
    criteria: Any = next((entry[key] for key in _FEATURE_CRITERIA if entry.get(key)), [])
    status = str(entry.get("status", "")).lower().replace("-", "_").replace(" ", "_")
    passes = str(entry.get("passes", entry.get("done"))).lower() == "true" or status in _FINISHED
    title = ": ".join(titles[:2]) or json.dumps(entry, ensure_ascii=False)
    return Task(
        id=str(
            entry.get("id", f"F-{files.digest(title)[:5]}")
        ),  # Its place in the list may change.
        title=title,
        status="done" if passes else "active" if status in ("active", "in_progress") else "open",
        acceptance=[str(c) for c in (criteria if isinstance(criteria, list) else [criteria])],
    )


def merged(own: list[Task], listed: list[Task]) -> list[Task]:
    """A feature that was started or closed here stands in tasks.json, until its list closes it."""
    closed = {task.id for task in listed if task.status == "done"}
    kept = [task for task in own if task.id not in closed or task.status == "done"]
    ids = {task.id for task in kept}
    return kept + [task for task in listed if task.id not in ids]


def everything(project: Project) -> list[Task]:
    return merged(load(project).tasks, features(project))


def by_status(project: Project) -> list[Task]:
    return sorted(everything(project), key=lambda t: ("active", "open", "done").index(t.status))
