"""Keeping the work tied to what was asked for."""

from __future__ import annotations

from memory_harness import messages, text
from memory_harness.memory.progress import Progress
from memory_harness.memory.sections import Reader
from memory_harness.memory.task_view import TaskView

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.scene import Scene

_LONGEST = 1_200


def reminder(scene: Scene) -> list[str]:
    """What goes before a request for a checkpoint, so that the checkpoint is held against it."""
    if not scene.config.guards.drift:
        return []
    project, goal = scene.project, Progress(scene.project).goal
    required = Reader(project).requirements()
    requirements = "\n".join(line for _, lines in required.claims[:1] for _, line in lines)
    parts = [
        goal and f"Goal: {text.clip(goal, 400)}",
        "\n".join(TaskView(project).active)[:_LONGEST],
    ]
    more = " […]" * (len(requirements) > _LONGEST)
    parts.append(requirements and f"{required.path}:\n{requirements[:_LONGEST]}{more}")
    if not any(parts):
        return []
    return [
        "\n".join([f"{messages.TAG} what was asked, from the memory files:", *filter(None, parts)])
    ]


def show_new_goal(scene: Scene, goal: str) -> None:
    old = scene.session.goal
    if not (scene.config.guards.drift and old and goal) or _letters(old) == _letters(goal):
        return
    if scene.speaks_first("drift", f"goal rewritten: {goal}"):
        scene.verdict.notices.append(messages.new_goal(text.clip(old, 200), text.clip(goal, 200)))


def _letters(goal: str) -> str:
    """Ticking a box or changing the punctuation is no new goal."""
    return "".join(c for c in goal.lower().replace("[x]", "") if c.isalnum())
