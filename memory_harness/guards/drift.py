"""Keeping the work tied to what was asked for."""

from __future__ import annotations

from memory_harness.events import Finding
from memory_harness.memory import extracts
from memory_harness.memory.progress.summary import Progress
from memory_harness.memory.tasks.view import TaskView
from memory_harness.messages import guard_messages
from memory_harness.project.project import Project
from memory_harness.session.notes import Coverage
from memory_harness.text import display


def with_request(project: Project) -> list[str]:
    """What was asked for, so that the model can compare its checkpoint with it."""
    goal = Progress(project).goal
    tasks = TaskView(project).active
    required = extracts.requirements(project)
    pieces = dict(piece for block in required.blocks for piece in block)
    requirements = "".join(pieces.values()).strip()
    if not (goal or tasks or requirements):
        return []
    return [guard_messages.what_was_asked(goal, tasks, required.name, requirements)]


def after_checkpoint(_project: Project, coverage: Coverage) -> list[Finding]:
    old = coverage.reviewed_goal
    new = coverage.goal
    if not old or _letters(old) == _letters(new):
        return []
    notice = guard_messages.new_goal(display.clip(old, 200), display.clip(new, 200))
    return [Finding("drift", f"goal rewritten: {new}", notice=notice)]


def _letters(goal: str) -> str:
    """Ticking a box or changing the punctuation does not make a new goal."""
    return "".join(c for c in goal.lower().replace("[x]", "") if c.isalnum())
