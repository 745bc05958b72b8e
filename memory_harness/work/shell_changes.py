"""Which session's commands, if any, made a change that no file tool explains."""

from __future__ import annotations

import os
import time

from memory_harness.session import session as sessions
from memory_harness.session.turn import UNENDED
from memory_harness.system import files, platform
from memory_harness.text import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.project import Project
    from memory_harness.session.turn import Turn


_TICK = 0.02  # File times come from a coarser clock than ours.
_SKEW = 2.0


def own(
    changes: dict[str, str], project: Project, session_id: str, turn: Turn, since: float
) -> dict[str, str]:
    """The kind of the step that made each of those that are this session's.

    A change belongs to the first step to end after it, among those that may have written and had
    begun. So it goes to whoever made it, unless commands overlapped.
    """
    rivals: list[tuple[str, float, float]] = []
    for other in sessions.recent(project.store, since - _SKEW) if changes else ():
        if other.id != session_id:
            work = project.store.read(sessions.work_file(other.id))
            seen, editing = (
                fastjson.table(work.get("touched")),
                other.turn.edits + other.turn.editing,
            )
            changes = {p: c for p, c in changes.items() if p not in editing and seen.get(p) != c}
            rivals += other.turn.shell_spans
    code, found = set(project.locations.work_among(changes)), {}
    timed = bool(changes) and _clock_agrees(project, session_id)
    all_spans = turn.shell_spans
    code_spans, rivals = ([s for s in some if s[0] != "memory"] for some in (all_spans, rivals))
    for path in changes:
        spans = code_spans if path in code else all_spans
        moment, exact = _changed_at(f"{project.root}/{path}", since) if timed else (UNENDED, False)
        ours, theirs = _first_to_end(spans, moment), _first_to_end(rivals, moment)
        if timed and theirs and not (ours and ours[2] <= theirs[2]):
            continue
        if ours and exact:
            found[path] = "background" if ours[2] >= UNENDED else ours[0]
        elif not exact and any(start - _TICK <= moment for _, start, _ in spans):
            found[path] = "shell"
    return found


def _first_to_end(
    spans: list[tuple[str, float, float]], moment: float
) -> tuple[str, float, float] | None:
    holding = (span for span in spans if span[1] - _TICK <= moment <= span[2])
    return min(holding, key=lambda span: span[2], default=None)


def _changed_at(path: str, since: float) -> tuple[float, bool]:
    """And whether that is the file's own time.

    One that is gone, or was moved with its folder, changed no later than a folder above it did.
    """
    if (moment := files.changed_at(path)) > since - _TICK and not os.path.isdir(path):
        return moment, True
    moments = map(files.changed_at, platform.upwards(path))
    return next((moment for moment in moments if moment > since - _TICK), UNENDED), False


def _clock_agrees(project: Project, session_id: str) -> bool:
    """A network or FAT drive keeps times by another clock, or in whole seconds."""
    name = f"sessions/{session_id}.json"
    if not isinstance(seen := project.store.read(name).get("seen"), float):
        return False
    saved = files.changed_at(project.store.path(name))
    return saved % 1 > 0 and seen - _TICK < saved < time.time() + _TICK
