"""A failed read or edit of a path that does not exist."""

from __future__ import annotations

import difflib
import os

from memory_harness import files, messages
from memory_harness.errors import Fault
from memory_harness.events import Call
from memory_harness.scene import Scene

_OFFERED = 3


def nearest(path: str, real: list[str]) -> list[str]:
    by_name: dict[str, list[str]] = {}
    for candidate in real:
        by_name.setdefault(_stem(candidate), []).append(candidate)
    names = difflib.get_close_matches(_stem(path), by_name, n=5, cutoff=0.75)
    close = [candidate for name in names for candidate in by_name[name][:200]]
    close.sort(key=lambda candidate: -difflib.SequenceMatcher(None, path, candidate).ratio())
    return close


def _stem(path: str) -> str:
    """A shared extension would make any two short names look alike."""
    return os.path.splitext(os.path.basename(path))[0].lower()


def offer_nearest(scene: Scene, call: Call) -> None:
    project = scene.project
    for path in scene.inside(call.paths):
        if os.path.lexists(f"{project.root}/{path}"):
            continue
        folder = os.path.dirname(path)
        real = [os.path.join(folder, name) for name in files.names(f"{project.root}/{folder}")]
        try:
            real += (
                [*project.repository.tracked(), *scene.work.tree.dirty]
                if project.repository
                else []
            )
        except Fault:
            continue
        near = [
            p
            for p in nearest(path, list(dict.fromkeys(real)))
            if os.path.lexists(f"{project.root}/{p}")
        ]
        if near and scene.speaks_first("path", path):
            scene.verdict.context.append(messages.nearest_paths(path, near[:_OFFERED]))
