"""What the hooks need to know of PROGRESS.md, worked out once for each version of the file."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from memory_harness.memory.blocks import Block
from memory_harness.project.file import File
from memory_harness.project.project import Project


class Progress:
    def __init__(self, project: Project) -> None:
        self.file = project.locations.progress()
        self.name = self.file.name
        self.stamp = self.file.stamp()
        known = project.store.cached("progress", [self.file], lambda: _summarise(self.file))
        self.problem: str = known["problem"]
        self.digest: str = known["digest"]  # Empty when the file says nothing.
        self.goal: str = known["goal"]
        self.next: str = known["next"]
        self.finished: bool = known["finished"]  # Its goal was ended, and it has no new one.
        # That of its Goal and Next step, and then its other open goals. None is cut short.
        self.places: list[list[str]] = known["places"]
        self.blockers: str = known["blockers"]
        self.constraints: str = known["constraints"]
        self.uncommitted: list[str] = known["uncommitted"]
        self.essentials: list[list[Block]] = known["essentials"]
        self.rest: list[Block] = known["rest"]
        self.pieces: int = known["pieces"]


def _summarise(file: File) -> dict[str, Any]:
    from memory_harness.memory.progress import summarising  # The parser, only on a cache miss.

    return summarising.summarise(file)


def uncommitted_entries(content: str) -> list[str]:
    """The lines under an `Uncommitted` heading, in a text that has no cached summary."""
    if "uncommitted" not in content.lower() and "未提交" not in content:
        return []
    from memory_harness.memory.progress.outline import Outline  # The parser, only when needed.

    return Outline(content).uncommitted_entries()


def entry_covers(entry: str, path: str) -> bool:
    """Whether an entry names the path or one of its folders. The project root names nothing."""
    parts = path.split("/")
    for length in range(len(parts), 0, -1):
        name = "/".join(parts[:length])
        is_folder = length < len(parts)
        for spelling in (name, f"./{name}"):
            for before, after in _around_each(spelling, entry):
                if _stands_alone(before, name, after, is_folder=is_folder):
                    return True
    return False


def _around_each(name: str, entry: str) -> Iterator[tuple[str, str]]:
    """The text before and after each place where the name occurs in the entry."""
    before, found, after = entry.partition(name)
    while found:
        yield before, after
        skipped, found, after = after.partition(name)
        before += name + skipped


def _stands_alone(before: str, name: str, after: str, *, is_folder: bool) -> bool:
    """Whether the name is a whole path here, and not part of a longer one or a plain word."""
    has_slash = is_folder and after.startswith("/")
    if has_slash:
        after = after[1:].lstrip("*")
    if before.endswith(".") or _continues_path(before[-1:]):
        return False
    if _continues_path(after.removeprefix(".")[:1]):
        return False
    if not is_folder or has_slash or "/" in name:
        return True
    # In "waiting for tests", the word is not the folder.
    opens_entry = not any(character.isalpha() for character in before)
    return opens_entry or before.endswith("`")


def _continues_path(character: str) -> bool:
    return character.isascii() and (character.isalnum() or character in ("/", "_", "-"))
