"""Sealing, snapshots and warnings, from changes in the tree alone."""

from __future__ import annotations

from memory_harness.calls.effects import ANYTHING
from memory_harness.checkpoints import records
from memory_harness.checkpoints.records import LatestCheckpoint
from memory_harness.memory.freeze import FreezeList
from memory_harness.memory.progress.summary import Progress
from memory_harness.project.file import File
from memory_harness.project.project import Project
from memory_harness.session import log
from memory_harness.session.turn import Turn
from memory_harness.text import display
from memory_harness.work.look import Look
from memory_harness.work.note import UNENDED, Note
from memory_harness.work.work import Work

NAME = "watch"


class Watcher:
    """Never stored as a session: it would claim the work of sessions that do have hooks."""

    def __init__(self, project: Project) -> None:
        self.work = Work()
        self._look(project, [])
        self.digest = Progress(project).digest
        self.warned = False

    def _look(self, project: Project, touched: list[str]) -> list[str]:
        if project.repository:
            Look(project, NAME, Turn(), self.work).take([Note(0, UNENDED, ANYTHING)])
        else:
            self.work.take_edits(touched, project.locations.work_among(touched), 0, "")
        return self.work.found

    def after_burst(self, project: Project, touched: list[str]) -> list[str]:
        """Record what has changed since the last call. Returns what to tell the user."""
        work = self.work
        progress = Progress(project)
        notes = []
        found = self._look(project, touched)

        def note(verdict: str, words: str) -> None:
            notes.append(words)
            log.append(project.store, NAME, NAME, 0, verdict, words)

        frozen = FreezeList(project).among(found if project.config.guards.frozen else ())
        for path, item in frozen.items():
            shown = display.path_name(path)
            note("guard:frozen", f"Warning: {shown} changed, but is frozen: {item}")
        is_new = progress.digest not in ("", self.digest)
        self.digest = progress.digest or self.digest
        if is_new and _written_here(project, progress.file, found, touched):
            if LatestCheckpoint(project.store).digest != progress.digest:
                sealed = records.seal(project, None, work, progress)
                note("checkpoint", f"Sealed checkpoint {sealed}")
            work.mark_covered([])
        elif changed := project.locations.work_among(found):
            records.snapshot(project, None, work, "a burst of work")
            note("snapshot", f"Snapshot after work on {display.path_list(changed, 5)}")
        if work.stale and not self.warned:
            note("stale", f"Warning: {progress.name} is stale. It does not cover that work.")
        self.warned = bool(work.stale)
        return notes


def _written_here(project: Project, file: File, found: list[str], touched: list[str]) -> bool:
    """As against brought by git. A file that git ignores has only its event to show."""
    tracked = project.repository and file.in_tree and project.repository.tracked(file.in_tree)
    return file.is_among(found if tracked else found + touched)
