"""Tasks as hooks show them, validated once for each version of the files."""

from __future__ import annotations

from memory_harness.project.project import Project
from memory_harness.system import package


class TaskView:
    def __init__(self, project: Project) -> None:
        possible = (*project.locations.layers("tasks"), project.locations.file_for("features"))
        sources = [file for file in possible if file.stamp()]
        known = project.store.cached("tasks", sources, lambda: _lines(project)) if sources else {}
        self.active = known.get("active", [])
        self.active_since = "".join(known.get("active_since", []))  # The day, if it is known.
        self.others = known.get("others", [])
        self.problems = known.get("problems", [])


def _lines(project: Project) -> dict[str, list[str]]:
    # Reading tasks needs pydantic, which a hook loads only on a cache miss.
    package.reach_libraries()
    from memory_harness.memory.tasks import summarising

    return summarising.summarise(project)
