"""Waiting for a project's files to change, without polling, and outside what git ignores."""

from __future__ import annotations

import os
import queue
import time

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from memory_harness.errors import Fault
from memory_harness.project.locations import FOLDER, PRIVATE, STATE, state_folder
from memory_harness.project.project import Project
from memory_harness.system import platform

QUIET_SECONDS = 1.0
LONGEST_BURST = 30.0
# Each watch takes a thread and one of the user's 128 inotify instances.
_MOST_WATCHES = 40
_WRITES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
]


def _subfolders(folder: str) -> list[str]:
    try:
        return [entry.path for entry in os.scandir(folder) if entry.is_dir(follow_symlinks=False)]
    except OSError:
        return []


def plan(root: str, skipped: set[str]) -> dict[str, bool]:
    """Folders to watch, and whether recursively, so as to stay out of the skipped trees."""
    deep = [folder for folder in skipped if _subfolders(folder)]
    chosen = {root: True}
    waiting = [root]
    for folder in waiting:
        inside = [child for child in _subfolders(folder) if child not in skipped]
        hides_one = any(path.startswith(folder + "/") for path in deep)
        if hides_one and len(chosen) + len(inside) <= _MOST_WATCHES:
            chosen |= {folder: False, **dict.fromkeys(inside, True)}
            waiting += inside
    return chosen


class FileEvents(events.FileSystemEventHandler):
    def __init__(self, project: Project) -> None:
        self.project = project
        self._changes: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._observer = Observer()
        self._watches: dict[tuple[str, bool], ObservedWatch] = {}
        self._ignored: tuple[str, ...] = ()

    def __enter__(self) -> FileEvents:
        self._observer.start()
        self._arrange()
        return self

    def __exit__(self, *_: object) -> None:
        self._observer.stop()
        self._observer.join()

    def _arrange(self) -> None:
        root = self.project.root
        repository = self.project.repository
        ignored = [".git/", f"{STATE}/", *(repository.ignored() if repository else [])]
        self._ignored = tuple(
            name for name in ignored if name.endswith("/") and name[:-1] not in (FOLDER, PRIVATE)
        )
        wanted = set(plan(root, {f"{root}/{name[:-1]}" for name in self._ignored}).items())
        # Commits and other sessions' steps change the view, though no file of the project.
        also = [
            f"{state_folder(root)}/sessions",
            *([f"{repository.folder}/logs"] if repository else []),
        ]
        wanted |= {(folder, False) for folder in also if os.path.isdir(folder)}
        for folder, recursive in wanted - self._watches.keys():
            try:
                watch = self._observer.schedule(
                    self, folder, recursive=recursive, event_filter=_WRITES
                )
            except FileNotFoundError:
                continue
            except OSError as error:
                if advice := platform.watch_limit(error):
                    raise Fault(advice) from None
                raise
            self._watches[folder, recursive] = watch
        for key in self._watches.keys() - wanted:
            self._observer.unschedule(self._watches.pop(key))

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for place in filter(None, (event.src_path, event.dest_path)):
            path = os.fsdecode(place).removeprefix(self.project.root + "/")
            if path.endswith("/logs/HEAD") or path.startswith(f"{STATE}/sessions/"):
                self._changes.put("")
            elif not f"{path}/".startswith(self._ignored):
                self._changes.put(path + "/" * event.is_directory)

    def next_burst(self) -> list[str]:
        """Sleep until something changes and then settles. Returns the files concerned."""
        paths = {self._changes.get()}
        deadline = time.monotonic() + LONGEST_BURST
        try:
            while time.monotonic() < deadline:
                paths.add(self._changes.get(timeout=QUIET_SECONDS))
        except queue.Empty:
            pass
        # A folder that was deleted and made again needs a new watch.
        for key in [
            k for k in self._watches if k[0].removeprefix(self.project.root + "/") + "/" in paths
        ]:
            self._observer.unschedule(self._watches.pop(key))
        if any(path.endswith(("/", ".gitignore")) for path in paths):
            self._arrange()
        return sorted(path for path in paths if path and not path.endswith("/"))
