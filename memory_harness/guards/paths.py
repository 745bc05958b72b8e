"""A failed read or edit of a path that does not exist."""

from __future__ import annotations

import os

from memory_harness.errors import Fault
from memory_harness.events import Finding
from memory_harness.messages import guard_messages
from memory_harness.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session


_OFFERED = 3
_COMPARED = 1_000


def after_failure(project: Project, session: Session, event: Event) -> list[Finding]:
    failed = (c for c in event.calls if c.failed and (c.kind == "read" or c.removed))
    paths = project.locations.inside(path for call in failed for path in call.paths)
    missing = (p for p in paths if not _exists(project, p))
    unheard = (path for path in missing if not session.guard_notes.has_said("path", path))
    found = ((path, _nearest(project, path)[:_OFFERED]) for path in unheard)
    return [Finding("path", p, guard_messages.nearest_paths(p, near)) for p, near in found if near]


def _exists(project: Project, path: str) -> bool:
    return os.path.lexists(f"{project.root}/{path}")


def _nearest(project: Project, path: str) -> list[str]:
    import difflib

    folder = os.path.dirname(path)
    real = [os.path.join(folder, name) for name in files.names(f"{project.root}/{folder}")]
    try:
        real += project.repository.present() if project.repository else []
    except Fault:
        return []
    by_name: dict[str, list[str]] = {}
    for candidate in dict.fromkeys(real):
        by_name.setdefault(_stem(candidate), []).append(candidate)
    # difflib is too slow for every name of a large tree. Close names have much the same letters.
    wanted = _stem(path)
    letters = set(_stem(path))
    likely = sorted(by_name, key=lambda n: len(letters ^ set(n)) + abs(len(n) - len(wanted)))
    names = difflib.get_close_matches(wanted, likely[:_COMPARED], n=5, cutoff=0.75)
    close = [other for name in names for other in by_name[name][:200] if _exists(project, other)]
    return sorted(close, key=lambda other: -difflib.SequenceMatcher(None, path, other).ratio())


def _stem(path: str) -> str:
    """A shared extension would make any two short names look alike."""
    name = path.rpartition("/")[2].lower()
    return name.rpartition(".")[0] or name
