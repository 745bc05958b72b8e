"""tasks.json, and a project's own feature list read beside it."""

from __future__ import annotations

import json
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from memory_harness.errors import Fault
from memory_harness.project.file import File
from memory_harness.project.project import Project
from memory_harness.system import files
from memory_harness.text import decoding

_FEATURE_TITLES = ("title", "name", "description", "feature")
_FEATURE_CRITERIA = ("acceptance", "acceptance_criteria", "criteria", "steps", "verification")
_FINISHED = ("done", "passing", "passed", "complete", "completed", "closed")


class Task(BaseModel):
    model_config = ConfigDict(extra="allow")

    id: str
    title: str
    status: Literal["open", "active", "done"] = "open"
    acceptance: list[str] = []
    created: str = ""
    closed: str = ""


class TaskFile(BaseModel):
    model_config = ConfigDict(extra="allow")

    version: Literal[1] = 1
    tasks: list[Task]
    removed: list[str] = []  # Ids that notes and commits may still name, so never given again.


def read_json(file: File) -> Any:
    name, content = file.name, file.read(masked=False)
    if conflict := decoding.conflict(content, name):
        raise Fault(f"{conflict} Keep both sides' tasks, each with an id of its own.")
    try:
        return json.loads(content) if content.strip() else None
    except (ValueError, RecursionError) as error:
        raise Fault(f"{name} is not valid JSON ({error}). Correct it, or restore it.") from None


def load(project: Project) -> TaskFile:
    file = project.locations.of("tasks")
    name, values = file.name, read_json(file)
    try:
        return TaskFile(tasks=[]) if values is None else TaskFile.model_validate(values)
    except ValidationError as invalid:
        first = invalid.errors()[0]
        where = ".".join(map(str, first["loc"])) or "its top level"
        raise Fault(f"{name}: {where}: {first['msg']}. Correct it, or restore it.") from None


def save(project: Project, file: TaskFile) -> None:
    content = file.model_dump_json(indent=2, exclude=None if file.removed else {"removed"})
    project.locations.of("tasks").write(content + "\n")


def features(project: Project) -> list[Task]:
    file = project.locations.of("features")
    name, values = file.name, read_json(file)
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
