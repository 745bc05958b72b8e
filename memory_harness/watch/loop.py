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
from memory_harness.watch.watcher import Notice, Watcher, warning

_RECENT_NOTICES = 10


@dataclass(frozen=True)
class Update:
    project: Project
    stale: Sequence[str] = ()
    new_notices: Sequence[Notice] = ()
    recent_notices: Sequence[Notice] = ()
    is_first: bool = False


def run(project: Project, show: Callable[[Update], None]) -> NoReturn:
    project.store.writable("sessions/")  # Only a folder that exists can be watched.
    with FileEvents(project) as events:
        watcher = Watcher(project)
        recent: list[Notice] = []
        show(Update(project, is_first=True))
        while True:
            touched = events.next_burst()
            if not os.path.isdir(project.root):
                raise Fault(f"{project.root} has gone. Run `watch` again where it is now.")
            project = Project(project.root)  # The settings may be what changed.
            try:
                notices = watcher.after_burst(project, touched)
            except (Fault, OSError) as error:
                notices = [warning("fault", str(error))]
            now = time.strftime("%H:%M:%S")
            notices = [notice._replace(words=f"{now} {notice.words}") for notice in notices]
            recent = (recent + notices)[-_RECENT_NOTICES:]
            show(Update(project, watcher.work.stale, notices, recent))
