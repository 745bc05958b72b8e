"""Tasks as hooks show them, validated once for each version of the files."""

from __future__ import annotations

from memory_harness.errors import Fault
from memory_harness.system import package
from memory_harness.text import display

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.project import Project

_SHOWN = 6


class TaskView:
    def __init__(self, project: Project) -> None:
        holders = (*project.locations.layers("tasks"), project.locations.of("features"))
        sources = [file for file in holders if file.stamp()]
        known = project.store.cached("tasks", sources, lambda: _lines(project)) if sources else {}
        self.active = known.get("active", [])
        self.others = known.get("others", [])
        self.problems = known.get("problems", [])


def _lines(project: Project) -> dict[str, list[str]]:
    package.reach_libraries()
    from memory_harness.memory.tasks import read as tasks

    try:
        found = tasks.everything(project)
    except Fault as fault:
        return {"problems": [str(fault)]}

    def listed(label: str, chosen: list[tasks.Task]) -> list[str]:
        names = [display.clip(f"{task.id} {task.title}", 80) for task in chosen[:_SHOWN]]
        more = [f"{len(chosen) - _SHOWN} more"] * (len(chosen) > _SHOWN)
        return [f"{label}: {'; '.join(names + more)}"] if chosen else []

    active = [task for task in found if task.status == "active"][:1]
    lines = [display.clip(f"Active task {task.id}: {task.title}", 300) for task in active]
    lines += [
        f"- Done when: {display.clip(c, 300)}" for task in active for c in task.acceptance[:20]
    ]
    waiting = [task for task in found if task.status != "done" and task not in active]
    closed = [task for task in reversed(found) if task.status == "done"]
    return {
        "active": lines,
        "others": listed("Open", waiting) + listed("Closed, not to be reopened", closed),
    }
