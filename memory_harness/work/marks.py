"""Knowing, without git, whether a file is still as the agent left it.

A mark has the file's change time and size, which save reading it, and a digest of its content.
"""

from __future__ import annotations

import os

from memory_harness.errors import Fault
from memory_harness.system import files, platform
from memory_harness.work.note import TICK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.project import Project
    from memory_harness.session.turn import Turn

MOST_WATCHED = 200
_MAX_BYTES = 4 * 1024 * 1024
_NO_FILE = "0 absent"


def mark_of(path: str, earlier: str = "") -> str:
    """The file's mark. The file is read only if its time or size differs from the `earlier` one."""
    try:
        info = os.lstat(path)
    except (OSError, ValueError):
        return _NO_FILE
    if earlier.startswith(f"{info.st_ctime_ns} {info.st_size} "):
        return earlier
    try:
        digest = files.text_digest(files.read(path, follow=False, most=_MAX_BYTES) or b"")
    except (OSError, Fault):
        digest = str(info.st_mtime_ns)  # A link, a folder or a very large file.
    return f"{info.st_ctime_ns} {info.st_size} {digest}"


def renewed(root: str, watched: dict[str, str]) -> dict[str, str]:
    return {path: mark_of(f"{root}/{path}", mark) for path, mark in watched.items()}


def changed(watched: dict[str, str], now: dict[str, str]) -> dict[str, str]:
    """The files whose content has changed, each with the digest that it had before."""
    return {
        path: digest_in(watched[path])
        for path, mark in now.items()
        if path in watched and digest_in(mark) != digest_in(watched[path])
    }


def existing_files(project: Project, folder: str, words: list[str]) -> list[str]:
    """The project's files among a command's words. A link stands for its target."""
    if not words:
        return []
    places = {os.path.join(folder, platform.expand(word)) for word in words}
    return project.locations.inside(sorted(filter(os.path.lexists, places)))


def is_news(project: Project, turn: Turn, paths: list[str]) -> bool:
    """Whether HEAD, or any of the files, has changed since a step or a look last saw it."""
    if project.checkout and project.checkout.head_stamp() != turn.head_stamp:
        return True
    for path in paths:
        full = f"{project.root}/{path}"
        if path in turn.editing or os.path.isdir(full):
            continue
        if path in turn.watched:
            if mark_of(full, turn.watched[path]) != turn.watched[path]:
                return True
        elif files.changed_at(full) > turn.examined_at - TICK:
            return True
    return False


def digest_in(mark: str) -> str:
    return mark.rpartition(" ")[2]


def time_in(mark: str) -> float:
    nanoseconds = mark.partition(" ")[0]
    return int(nanoseconds) / 1e9 if nanoseconds.isdecimal() else 0.0
