"""Keeping the work tied to what was asked for."""

from __future__ import annotations

from memory_harness.events import Finding
from memory_harness.memory import extracts
from memory_harness.memory.progress.summary import Progress
from memory_harness.memory.tasks.view import TaskView
from memory_harness.messages import bundle_messages, guard_messages
from memory_harness.text import display

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.project import Project
    from memory_harness.session.notes import Coverage

_LONGEST = 1_200


def with_request(project: Project) -> list[str]:
    """What goes before a request for a checkpoint, so that the checkpoint is held against it."""
    goal = Progress(project).goal
    required = extracts.requirements(project)
    requirements = "".join(
        dict(piece for block in required.blocks for piece in block).values()
    ).strip()
    more = " […]" * (len(requirements) > _LONGEST)
    parts = [
        goal and f"Goal: {display.clip(goal, 400)}",
        "\n".join(TaskView(project).active)[:_LONGEST],
        requirements and f"{display.path_name(required.name)}:\n{requirements[:_LONGEST]}{more}",
    ]
    return ["\n".join([bundle_messages.WHAT_WAS_ASKED, *filter(None, parts)])] if any(parts) else []


def after_checkpoint(_project: Project, coverage: Coverage) -> list[Finding]:
    old = coverage.reviewed_goal
    new = coverage.goal
    if not old or _letters(old) == _letters(new):
        return []
    notice = guard_messages.new_goal(display.clip(old, 200), display.clip(new, 200))
    return [Finding("drift", f"goal rewritten: {new}", notice=notice)]


def _letters(goal: str) -> str:
    """Ticking a box or changing the punctuation is no new goal."""
    return "".join(c for c in goal.lower().replace("[x]", "") if c.isalnum())
