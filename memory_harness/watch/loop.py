"""Watching a project, one burst of changes at a time."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NoReturn

from memory_harness.errors import Fault
from memory_harness.project.project import Project
from memory_harness.watch.file_events import FileEvents
from memory_harness.watch.watcher import Watcher

_RECENT_NOTES = 10


@dataclass(frozen=True)
class Update:
    project: Project
    stale: Sequence[str] = ()
    new_notes: Sequence[str] = ()
    recent_notes: Sequence[str] = ()
    is_first: bool = False


def run(project: Project, show: Callable[[Update], None]) -> NoReturn:
    project.store.writable("sessions/")  # Only a folder that exists can be watched.
    with FileEvents(project) as events:
        watcher = Watcher(project)
        recent = list[str]()
        show(Update(project, is_first=True))
        while True:
            touched = events.next_burst()
            if not os.path.isdir(project.root):
                raise Fault(f"{project.root} has gone. Run `watch` again where it is now.")
            project = Project(project.root)  # The settings may be what changed.
            try:
                notes = watcher.after_burst(project, touched)
            except (Fault, OSError) as error:
                notes = [f"Warning: {error}"]
            notes = [f"{time.strftime('%H:%M:%S')} {note}" for note in notes]
            recent = (recent + notes)[-_RECENT_NOTES:]
            show(Update(project, watcher.work.stale, notes, recent))
