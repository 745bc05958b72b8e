"""Sealing, snapshots and warnings, from changes in the tree alone."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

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


class Notice(NamedTuple):
    verdict: str  # As the event log has it.
    words: str
    is_warning: bool = False


def warning(verdict: str, words: str) -> Notice:
    return Notice(verdict, f"Warning: {words}", is_warning=True)


class Watcher:
    """It is never stored as a session, or it would claim the work of sessions that have hooks."""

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

    def after_burst(self, project: Project, touched: list[str]) -> list[Notice]:
        """Record what has changed since the last call. Returns what to tell the user."""
        notices = []
        for notice in self._take_in(project, touched):
            log.append(project.store, NAME, NAME, 0, notice.verdict, notice.words)
            notices.append(notice)
        return notices

    def _take_in(self, project: Project, touched: list[str]) -> Iterator[Notice]:
        work = self.work
        progress = Progress(project)
        changed = self._look(project, touched)
        if project.config.guards.frozen:
            for path, item in FreezeList(project).among(changed).items():
                name = display.path_name(path)
                yield warning("guard:frozen", f"{name} changed, but is frozen: {item}")

        is_rewritten = progress.digest not in ("", self.digest)
        self.digest = progress.digest or self.digest
        if is_rewritten and _was_written_here(project, progress.file, changed, touched):
            if LatestCheckpoint(project.store).digest != progress.digest:
                sealed = records.seal(project, None, work, progress)
                yield Notice("checkpoint", f"Sealed checkpoint {sealed}")
            work.mark_covered([])
        elif worked_on := project.locations.work_among(changed):
            records.snapshot(project, None, work, "a burst of work")
            yield Notice("snapshot", f"Snapshot after work on {display.path_list(worked_on, 5)}")

        if work.stale and not self.warned:
            yield warning("stale", f"{progress.name} is stale. It does not cover that work.")
        self.warned = bool(work.stale)


def _was_written_here(project: Project, file: File, changed: list[str], touched: list[str]) -> bool:
    """False if git brought the change. For an untracked file, only its file event can tell."""
    is_tracked = project.repository and file.in_tree and project.repository.tracked(file.in_tree)
    return file.is_among(changed if is_tracked else changed + touched)
