"""What can be done for an agent without hooks, from changes in the tree alone."""

from __future__ import annotations

from memory_harness import text
from memory_harness.guards.freeze import FreezeList
from memory_harness.lifecycle import sealing
from memory_harness.memory.progress import Progress
from memory_harness.project import Project
from memory_harness.state import checkpoints, log
from memory_harness.state.session import Session
from memory_harness.state.work import Work

NAME = "watch"


class Onlooker:
    """Never stored as a session: it would claim the work of sessions that do have hooks."""

    def __init__(self, project: Project) -> None:
        self.session, self.work = Session(NAME), Work()
        self.work.examine(project, self.session)
        self.session.turn_open = self.session.ran_shell = True
        self.digest = Progress(project).digest
        self.warned = False

    def after_burst(self, project: Project, touched: list[str]) -> list[str]:
        """Record what has changed since the last call. Returns what to tell the user."""
        work, progress, notes = self.work, Progress(project), []
        self.session.edits = touched if project.repository is None else []
        found = work.examine(project, self.session)

        def note(verdict: str, words: str) -> None:
            notes.append(words)
            log.append(project.store, NAME, NAME, 0, verdict, words)

        frozen = FreezeList(project)
        for path in found[:2_000] if project.config.guards.frozen else ():
            if item := frozen.item_for(path):
                note(
                    "guard:frozen",
                    f"Warning: {text.path_name(path)} changed, but is frozen: {item}",
                )
        rewritten = progress.digest not in ("", self.digest) and self._written_here(
            project, found, touched
        )
        self.digest = progress.digest or self.digest
        if rewritten:
            if checkpoints.Latest(project.store).digest != progress.digest:
                note(
                    "checkpoint", f"Sealed checkpoint {sealing.seal(project, None, work, progress)}"
                )
            work.unsealed.clear()
        elif changed := project.work_among(found):
            checkpoints.snapshot(project, None, work, "a burst of work")
            note("snapshot", f"Snapshot after work on {text.path_list(changed, 5)}")
        if work.stale and not self.warned:
            note("stale", f"Warning: {progress.name} is stale. It does not cover that work.")
        self.warned = bool(work.stale)
        return notes

    @staticmethod
    def _written_here(project: Project, found: list[str], touched: list[str]) -> bool:
        """As against brought by git. A file that git ignores has only its event to show."""
        path = project.relative(project.progress) or project.progress
        untracked = project.repository is None or not project.repository.tracked(path)
        return path in found or (untracked and path in touched)
