"""A failed read or edit of a path that does not exist."""

from __future__ import annotations

import difflib
import os

from memory_harness.errors import Fault
from memory_harness.events import Event, Finding
from memory_harness.messages import guard_messages
from memory_harness.project.project import Project
from memory_harness.session.session import Session
from memory_harness.system import files

_MOST_OFFERED = 3
_MOST_COMPARED = 1_000


def after_failure(project: Project, session: Session, event: Event) -> list[Finding]:
    needed_a_file = [call for call in event.calls if call.kind == "read" or call.removed]
    paths = [path for call in needed_a_file if call.failed for path in call.paths]
    findings = []
    for path in project.locations.inside(paths):
        if _exists(project, path) or session.guard_notes.has_said("path", path):
            continue
        if near := _nearest(project, path)[:_MOST_OFFERED]:
            findings.append(Finding("path", path, guard_messages.nearest_paths(path, near)))
    return findings


def _exists(project: Project, path: str) -> bool:
    return os.path.lexists(f"{project.root}/{path}")


def _nearest(project: Project, path: str) -> list[str]:
    folder = os.path.dirname(path)
    real = [os.path.join(folder, name) for name in files.names(f"{project.root}/{folder}")]
    try:
        if project.repository:
            real += project.repository.not_ignored()
    except Fault:
        return []
    by_name: dict[str, list[str]] = {}
    for candidate in dict.fromkeys(real):
        by_name.setdefault(_stem(candidate), []).append(candidate)
    # difflib is too slow for every name of a large tree. Close names have much the same letters.
    wanted = _stem(path)
    letters = set(wanted)
    likely = sorted(by_name, key=lambda n: len(letters ^ set(n)) + abs(len(n) - len(wanted)))
    names = difflib.get_close_matches(wanted, likely[:_MOST_COMPARED], n=5, cutoff=0.75)
    close = [other for name in names for other in by_name[name][:200] if _exists(project, other)]
    return sorted(close, key=lambda other: -difflib.SequenceMatcher(None, path, other).ratio())


def _stem(path: str) -> str:
    """A shared extension would make any two short names look alike."""
    name = path.rpartition("/")[2].lower()
    return name.rpartition(".")[0] or name
