"""The enforced part of the freeze list: items that begin with a backticked path or glob."""

from __future__ import annotations

import os

from memory_harness.errors import Fault
from memory_harness.project.locations import FOLDER
from memory_harness.system import platform
from memory_harness.text import display, globs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from memory_harness.project.file import File
    from memory_harness.project.project import Project


def _parse(sources: list[File], root: str) -> list[tuple[str, str]]:
    found = []
    for file in sources:
        try:
            found += items_in(file.read(), root)
        except Fault:
            continue  # The bundle reports it.
    return found


def items_in(content: str, root: str) -> list[tuple[str, str]]:
    """Each enforced pattern, with the item that holds it."""
    import re

    from memory_harness.memory import markdown

    units = markdown.parse(content)
    item = re.compile(
        r"\s*(?:[-*+•]|\d+[.)、])\s*(?:\[.\]\s*)?(\**(?:`[^`]+`\**(?:[,，、]\s*| and )?)+)"
    )
    found = []
    for unit in units:
        for number, line in enumerate(unit.lines if unit.kind in ("item", "text") else []):
            if lead := item.match(line):
                whole = unit.body if len(unit.lines) > 1 and not number else line[lead.start(1) :]
                for pattern in re.findall(r"`([^`]+)`", lead[1]):
                    path = pattern.strip().replace("\\", "/").removeprefix(root)
                    found.append((path, display.clip(whole, 300)))
    return found


def _longest_literal(pattern: str) -> str:
    plain = pattern.partition("[")[0].replace("?", "*").replace("/", "*")
    return max(plain.split("*"), key=len)


class FreezeList:
    def __init__(self, project: Project) -> None:
        self.project = project
        sources = project.locations.layers("freeze")
        self.items = project.store.cached("frozen", sources, lambda: _parse(sources, project.root))

    def item_for(self, path: str) -> str:
        """The item that freezes a path, however that is spelled; empty if none does."""
        if not self.items:
            return ""
        root = self.project.root
        written = os.path.relpath(os.path.join(root, path), root)
        spellings = (written, self.project.locations.relative(path))
        return next(iter(self.among(p for p in spellings if p and p[:3] != "../").values()), "")

    def among(self, paths: Iterable[str]) -> dict[str, str]:
        """Those that are frozen, each with its item. They are taken as git spells them."""
        locations = self.project.locations
        fold = str.lower if platform.ignores_case(f"{self.project.root}/{FOLDER}") else str
        folded = {fold(path): path for path in paths} if self.items else {}
        together = "\0".join(folded)
        found = dict[str, str]()
        for pattern, item in self.items if folded else ():
            named = os.path.normpath(pattern.lstrip("/") or "/")
            anchored = "/" in pattern.rstrip("/")
            # An entry that is itself a link freezes what it leads to.
            for wanted in {fold(named), fold(locations.relative(named) or named)}:
                literal = _longest_literal(wanted)  # Most patterns are ruled out by one search.
                for key in folded if literal in together else ():
                    if literal in key and globs.covers(wanted, key, anchored):
                        found.setdefault(folded[key], item)
        return found
