"""The file by which `hooks/pre-call` decides, without Python, whether a rule may concern a call.

Its lines are the project's folder, the cue words, and the paths than which it has to be newer.
"""

from __future__ import annotations

import os

from memory_harness.errors import Fault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.project import Project

ALWAYS = "always"
_NAME = "cache/cues"
_SECOND = 10**9


def _modified(path: str) -> int:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0


def write(project: Project, cues: str, sources: list[str]) -> None:
    if any("\n" in source for source in sources):
        cues = ALWAYS
    lines = "".join(f"{line}\n" for line in (project.root, cues, *sources))
    try:
        project.store.write_bytes(_NAME, os.fsencode(lines))
        path = project.store.path(_NAME)
        # Files that are written within one tick of the clock have the same time.
        newest = max(map(_modified, sources))
        if _modified(path) <= newest:
            os.utime(path, ns=(newest + 1, newest + 1))
    except (Fault, OSError):
        pass  # The hook then starts Python each time.


def renew(project: Project, cues: str, sources: list[str]) -> None:
    """Write it again if it is gone, or not newer to a shell that compares whole seconds."""
    try:
        written = _modified(project.store.path(_NAME))
    except Fault:
        return
    if written // _SECOND <= max(map(_modified, sources)) // _SECOND:
        write(project, cues, sources)
