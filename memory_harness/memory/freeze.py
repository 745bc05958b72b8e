"""Matching paths against the freeze list. This runs before every edit."""

from __future__ import annotations

import os

from memory_harness.project.locations import FOLDER
from memory_harness.system import platform

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from memory_harness.project.file import File
    from memory_harness.project.project import Project


def _read_items(sources: list[File], root: str) -> list[tuple[str, str]]:
    from memory_harness.memory import freeze_items  # Only once the list has changed.

    return freeze_items.in_files(sources, root)


def _longest_literal(pattern: str) -> str:
    plain = pattern.partition("[")[0].replace("?", "*").replace("/", "*")
    return max(plain.split("*"), key=len)


class FreezeList:
    def __init__(self, project: Project) -> None:
        self.project = project
        sources = project.locations.layers("freeze")
        root = project.root
        self.items = project.store.cached("frozen", sources, lambda: _read_items(sources, root))

    def item_for(self, path: str) -> str:
        """The item that freezes a path, however that is spelled; empty if none does."""
        if not self.items:
            return ""
        root = self.project.root
        written = os.path.relpath(os.path.join(root, path), root)
        spellings = (written, self.project.locations.relative(path))
        inside = [name for name in spellings if name and not name.startswith("../")]
        return next(iter(self.among(inside).values()), "")

    def among(self, paths: Iterable[str]) -> dict[str, str]:
        """The paths that are frozen, each with its item. They are taken as git spells them."""
        if not self.items:
            return {}
        fold = str.lower if platform.ignores_case(f"{self.project.root}/{FOLDER}") else str
        folded = {fold(path): path for path in paths}
        if not folded:
            return {}
        together = "\0".join(folded)
        frozen: dict[str, str] = {}
        for pattern, item in self.items:
            named = os.path.normpath(pattern.lstrip("/") or "/")
            anchored = "/" in pattern.rstrip("/")
            # An item that names a link also freezes what the link leads to.
            target = self.project.locations.relative(named) or named
            for wanted in {fold(named), fold(target)}:
                literal = _longest_literal(wanted)
                if literal not in together:  # This one search rules out most patterns.
                    continue
                from memory_harness.text import globs

                for key, path in folded.items():
                    if literal in key and globs.covers(wanted, key, anchored):
                        frozen.setdefault(path, item)
        return frozen
