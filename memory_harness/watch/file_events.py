"""Waiting for a project's files to change, without polling, and outside what git ignores."""

from __future__ import annotations

import contextlib
import os
import queue
import time

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from memory_harness.errors import Fault
from memory_harness.project.locations import FOLDER, PRIVATE, STATE, state_folder
from memory_harness.project.project import Project
from memory_harness.system import limits

QUIET_SECONDS = 1.0
LONGEST_BURST = 30.0
# Each watch takes a thread and one of the user's 128 inotify instances.
_MOST_WATCHES = 40
_ONLY_THE_VIEW = ""  # Stands for a change that calls for a new view, but is to no project file.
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
    while waiting:
        folder = waiting.pop(0)
        inside = [child for child in _subfolders(folder) if child not in skipped]
        has_skipped_tree = any(path.startswith(folder + "/") for path in deep)
        if has_skipped_tree and len(chosen) + len(inside) <= _MOST_WATCHES:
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
        """Watch the folders that are there now, and no others."""
        self._ignored = self._ignored_folders()
        root = self.project.root
        skipped = {f"{root}/{name.removesuffix('/')}" for name in self._ignored}
        wanted = set(plan(root, skipped).items())
        # Commits and other sessions' steps change the view, though they change no project file.
        also = [f"{state_folder(root)}/sessions"]
        if self.project.repository:
            also.append(f"{self.project.repository.folder}/logs")
        wanted |= {(folder, False) for folder in also if os.path.isdir(folder)}
        for folder, recursive in wanted - self._watches.keys():
            self._watch(folder, recursive)
        for key in self._watches.keys() - wanted:
            self._unwatch(key)

    def _ignored_folders(self) -> tuple[str, ...]:
        """Each ends in a slash. The memory is watched even where git ignores it."""
        ignored = [".git/", f"{STATE}/"]
        if self.project.repository:
            ignored += self.project.repository.ignored()
        memory = (f"{FOLDER}/", f"{PRIVATE}/")
        return tuple(name for name in ignored if name.endswith("/") and name not in memory)

    def _watch(self, folder: str, recursive: bool) -> None:
        try:
            watch = self._observer.schedule(self, folder, recursive=recursive, event_filter=_WRITES)
        except FileNotFoundError:
            return
        except OSError as error:
            if advice := limits.watch_limit(error):
                raise Fault(advice) from None
            raise
        self._watches[folder, recursive] = watch

    def _unwatch(self, key: tuple[str, bool]) -> None:
        self._observer.unschedule(self._watches.pop(key))

    def _relative(self, path: str) -> str:
        return path.removeprefix(f"{self.project.root}/")

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for place in filter(None, (event.src_path, event.dest_path)):
            path = self._relative(os.fsdecode(place))
            if path.endswith("/logs/HEAD") or path.startswith(f"{STATE}/sessions/"):
                self._changes.put(_ONLY_THE_VIEW)
            elif not f"{path}/".startswith(self._ignored):
                self._changes.put(f"{path}/" if event.is_directory else path)

    def next_burst(self) -> list[str]:
        """Sleep until something changes and then settles. Returns the files concerned."""
        paths = {self._changes.get()}
        deadline = time.monotonic() + LONGEST_BURST
        with contextlib.suppress(queue.Empty):
            while time.monotonic() < deadline:
                paths.add(self._changes.get(timeout=QUIET_SECONDS))
        # A folder that was deleted and made again needs a new watch.
        for folder, recursive in list(self._watches):
            if f"{self._relative(folder)}/" in paths:
                self._unwatch((folder, recursive))
        if any(path.endswith(("/", ".gitignore")) for path in paths):
            self._arrange()
        return sorted(path for path in paths if path != _ONLY_THE_VIEW and not path.endswith("/"))
