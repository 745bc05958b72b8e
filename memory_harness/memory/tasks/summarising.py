"""Reading the tasks into the lines that `view.TaskView` caches."""

from __future__ import annotations

from memory_harness.errors import Fault
from memory_harness.memory.tasks import read as tasks
from memory_harness.memory.tasks.read import Task
from memory_harness.messages import memory_messages
from memory_harness.project.project import Project
from memory_harness.text import display

_MOST_LISTED = 6
_MOST_CRITERIA = 20


def summarise(project: Project) -> dict[str, list[str]]:
    try:
        every = tasks.everything(project)
    except Fault as fault:
        return {"problems": [str(fault)]}
    active = next((task for task in every if task.status == "active"), None)
    waiting = [task for task in every if task.status != "done" and task != active]
    closed = [task for task in reversed(every) if task.status == "done"]
    others = []
    if waiting:
        others.append(_listed(memory_messages.OPEN_TASKS, waiting))
    if closed:
        others.append(_listed(memory_messages.CLOSED_TASKS, closed))
    if active is None:
        return {"others": others}
    return {"active": _in_full(active), "active_since": [active.created], "others": others}


def _in_full(task: Task) -> list[str]:
    lines = [display.clip(memory_messages.active_task(task.id, task.title), 300)]
    for criterion in task.acceptance[:_MOST_CRITERIA]:
        lines.append(memory_messages.task_criterion(display.clip(criterion, 300)))
    return lines


def _listed(label: str, chosen: list[Task]) -> str:
    names = [display.clip(f"{task.id} {task.title}", 80) for task in chosen[:_MOST_LISTED]]
    return memory_messages.task_list(label, names, left_out=len(chosen) - len(names))
