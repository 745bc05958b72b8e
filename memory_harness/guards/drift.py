"""Keeping the work tied to what was asked for."""

from __future__ import annotations

import contextlib
import time

from memory_harness.checkpoints import goal_origin
from memory_harness.checkpoints.places import keeping
from memory_harness.errors import Fault
from memory_harness.events import Finding
from memory_harness.guards.readers import criteria
from memory_harness.memory import extracts
from memory_harness.memory.decisions import cache as decided
from memory_harness.memory.decisions.facts import DecisionFacts, by_date
from memory_harness.memory.progress.place import goal_key
from memory_harness.memory.progress.summary import Progress
from memory_harness.memory.tasks.view import TaskView
from memory_harness.messages import guard_messages
from memory_harness.project import branch_folders
from memory_harness.project.project import Project
from memory_harness.session.notes import Coverage
from memory_harness.text import display
from memory_harness.work.tracker import Tracker
from memory_harness.work.tree import Tree

_MOST_DECISIONS = 3


def with_request(project: Project, tracker: Tracker) -> list[str]:
    """What was asked for and still holds, so that the model can compare its checkpoint with it."""
    progress = Progress(project)
    tree = tracker.look().tree
    goal = keeping.current(project, progress, tracker.session).place_of(tracker.session.id).goal
    if goal_origin.label(project, progress, goal, tree):
        goal = ""  # The bundle has said that it may be over.
    view = TaskView(project)
    required = extracts.requirements(project)
    pieces = list(dict(piece for block in required.blocks for piece in block).values())
    later = _Later(project)
    tasks = view.active[:1] + later.still_wanted(view.active[1:], view.active_since)
    written = _day_of_requirements(project, tree) if pieces else ""
    requirements = "".join(later.still_wanted(pieces, written)).strip()
    if not (goal or tasks or pieces):
        return []
    asked = guard_messages.what_was_asked(goal, tasks, required.name, requirements)
    if titles := later.titles():
        asked += f"\n{guard_messages.decided_since(titles, left_out=later.left_out)}"
    return [asked]


class _Later:
    """The decisions that were made after the criteria were written."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._since: list[DecisionFacts] = []
        self._replacing: list[DecisionFacts] = []
        self.left_out = 0

    def still_wanted(self, lines: list[str], written: str) -> list[str]:
        """`written` is their day, or empty if that is not known."""
        if not lines:
            return []
        dated = (one for one in decided.in_force(self._project) if one.date)
        since = by_date([[one for one in dated if one.date >= written]])[::-1]
        self._since += since
        kept = []
        for line in lines:
            replacing = [one for one in since if criteria.replaced_by(line, one)]
            self._replacing += replacing
            if replacing:
                self.left_out += 1
            else:
                kept.append(line)
        return kept

    def titles(self) -> list[str]:
        """The newest are named in any case, since a decision need not use a criterion's words."""
        named = {one.id: f"[{one.id}] {one.title}" for one in self._replacing + self._since}
        return list(named.values())[:_MOST_DECISIONS]


def _day_of_requirements(project: Project, tree: Tree) -> str:
    """A checkout sets a file's time, so a committed one is dated by its last commit."""
    file = project.locations.file_for("requirements")
    moment = branch_folders.written_at(file.path)
    if project.repository and file.in_tree and file.in_tree not in tree.dirty:
        with contextlib.suppress(Fault):
            for _, committed, _ in project.repository.latest_commits(1, file.in_tree):
                moment = committed
    return time.strftime("%Y-%m-%d", time.localtime(moment))


def after_checkpoint(_project: Project, coverage: Coverage) -> list[Finding]:
    old = coverage.reviewed_goal
    new = coverage.goal
    if not (old and new) or goal_key(old) == goal_key(new):
        return []
    notice = guard_messages.new_goal(display.clip(old, 200), display.clip(new, 200))
    return [Finding("drift", f"goal rewritten: {new}", notice=notice)]
