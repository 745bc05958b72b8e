"""The enforced part of the freeze list: items that begin with a backticked path or glob."""

from __future__ import annotations

import os

from memory_harness.errors import Fault
from memory_harness.project import FREEZE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project import Project


def _parse(project: Project) -> list[tuple[str, str]]:
    import re

    from memory_harness import text
    from memory_harness.memory import markdown

    try:
        units = markdown.parse(project.read(FREEZE))
    except Fault:
        return []  # The bundle reports it.
    item = re.compile(
        r"\s*(?:[-*+•]|\d+[.)、])\s*(?:\[.\]\s*)?(\**(?:`[^`]+`\**(?:[,，、]\s*| and )?)+)"
    )
    found = []
    for unit in units:
        for number, line in enumerate(unit.lines if unit.kind in ("item", "text") else []):
            if lead := item.match(line):
                whole = unit.body if len(unit.lines) > 1 and not number else line[lead.start(1) :]
                for pattern in re.findall(r"`([^`]+)`", lead[1]):
                    path = pattern.strip().replace("\\", "/").removeprefix(project.root)
                    found.append((path, text.clip(whole, 300)))
    return found


class FreezeList:
    def __init__(self, project: Project) -> None:
        self.project = project
        (source,) = project.stamped([FREEZE])
        self.items = project.store.cached("frozen", [source], lambda: _parse(project))

    def item_for(self, path: str) -> str:
        """The item that freezes a path, however that is spelled; empty if none does."""
        if not self.items:
            return ""
        root = self.project.root
        written = os.path.relpath(os.path.join(root, path), root)
        spellings = {p for p in (written, self.project.relative(path)) if p and p[:3] != "../"}
        for pattern, item in self.items:
            named = os.path.normpath(pattern.lstrip("/") or "/")
            # An entry that is itself a link freezes what it leads to.
            for wanted in {named, self._resolved(named)}:
                if any(
                    covers(wanted, spelling, "/" in pattern.rstrip("/")) for spelling in spellings
                ):
                    return item
        return ""

    def _resolved(self, pattern: str) -> str:
        return self.project.relative(pattern) or pattern


def covers(pattern: str, path: str, anchored: bool) -> bool:
    """As in .gitignore, except that a plain name is taken from the project's root only."""
    if f"{path}/".startswith(f"{pattern}/"):
        return True
    if not set(pattern) & set("*?["):
        return False
    parts = path.split("/")
    reached = {0} if anchored else set(range(len(parts)))  # How many parts are matched so far.
    for wanted in pattern.split("/"):
        if wanted == "**":
            reached = set(range(min(reached, default=len(parts) + 1), len(parts) + 1))
        else:
            reached = {n + 1 for n in reached if n < len(parts) and _matches(wanted, parts[n])}
    return bool(reached)


def _matches(pattern: str, name: str) -> bool:
    if "?" in pattern or "[" in pattern:
        from fnmatch import fnmatchcase  # Costs as much as starting Python, so `*` does without.

        return name == pattern or fnmatchcase(name, pattern)  # A folder may be called [id].
    first, *rest = pattern.split("*")
    if not rest or not name.startswith(first):
        return name == pattern
    position = len(first)
    for piece in rest[:-1]:
        position = name.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return name[position:].endswith(rest[-1])
