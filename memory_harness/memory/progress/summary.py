"""What the hooks need to know of PROGRESS.md, worked out once for each version of the file."""

from __future__ import annotations

from memory_harness.errors import Fault
from memory_harness.system import files
from memory_harness.text import decoding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memory_harness.memory.markdown.pieces import Block
    from memory_harness.project.file import File
    from memory_harness.project.project import Project

# More than any host's bundle holds, so that a cached extract is never what cuts a file short.
MOST_CHARACTERS = 12_000
_ESSENTIAL_CHARACTERS = 1_500

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATES = (
    r"(?<!\d)(?:(?:19|20)\d\d\s?[-/.年년]\s?\d\d?\s?[-/.月월]\s?\d\d?[日일t]?"
    r"|\d\d?[-/.]\d\d?[-/.](?:19|20)\d\d"
    r"|\d\d?:\d\d(?::\d\d(?:\.\d+)?)?\s?(?:[ap]m|z|utc|[+-]\d\d:?\d\d)?"
    rf"|\d\d? {_MONTH},? \d{{4}})|\b{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}"
    r"|\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b,?"
)
_STAMP_LINE = (
    r"(?m)^[\W_]{0,9}(?:(?:last )?updated?(?: at| on)?|date|(?:最后)?更新(?:时间)?)[\W_]{0,12}$"
)


class Progress:
    def __init__(self, project: Project) -> None:
        self.file = project.locations.progress()
        self.name, self.stamp = self.file.name, self.file.stamp()
        known = project.store.cached("progress", [self.file], lambda: _summarise(self.file))
        self.problem: str = known["problem"]
        self.digest: str = known["digest"]  # Empty when the file says nothing.
        self.goal: str = known["goal"]
        self.next: str = known["next"]
        self.blockers: str = known["blockers"]
        self.constraints: str = known["constraints"]
        self.uncommitted: list[str] = known["uncommitted"]
        self.essentials: list[list[Block]] = known["essentials"]
        self.rest: list[Block] = known["rest"]
        self.pieces: int = known["pieces"]


def _summarise(file: File) -> dict[str, Any]:
    import re

    from memory_harness.memory import markdown
    from memory_harness.memory.markdown.pieces import Pieces
    from memory_harness.memory.progress.outline import Outline, interleave

    try:
        content = file.read()
        problem = ""
    except Fault as fault:
        content = ""
        problem = str(fault)
    outline = Outline(content)
    problem = problem or decoding.conflict(content, file.name)
    pieces = Pieces(outline.units)
    next_step, next_units = outline.next_step()
    blockers = outline.live("blockers")
    rules = outline.live("constraints")
    roles = [outline.live("goal"), blockers, rules]
    essentials = [next_units, *(interleave([g.units for g in role]) for role in roles)]
    said = "\n".join(unit.text for unit in markdown.with_content(outline.all)).lower()
    substance = "".join(re.sub(_STAMP_LINE, "", re.sub(_DATES, "", said)).split())
    return {
        "problem": problem,
        "digest": files.digest(substance) if substance and not problem else "",
        "goal": outline.goal()[:_ESSENTIAL_CHARACTERS],
        "next": next_step[:_ESSENTIAL_CHARACTERS],
        "blockers": "\n".join(group.text for group in blockers)[:_ESSENTIAL_CHARACTERS],
        "constraints": "\n".join(group.text for group in rules)[:_ESSENTIAL_CHARACTERS],
        "uncommitted": uncommitted_entries(content),
        "essentials": [pieces.apart(units, _ESSENTIAL_CHARACTERS) for units in essentials],
        "rest": pieces.apart(outline.newest_first(), MOST_CHARACTERS),
        "pieces": pieces.total,
    }


def uncommitted_entries(content: str) -> list[str]:
    """The lines under an `Uncommitted` heading."""
    if "uncommitted" not in content.lower() and "未提交" not in content:
        return []
    from memory_harness.memory.progress.outline import Outline

    groups = [group for group in Outline(content).groups if group.role == "uncommitted"]
    return [
        line.strip()
        for group in groups
        for line in "\n".join([group.text, *(u.text for u in group.units[1:])]).split("\n")
        if line.strip()
    ]


def entry_covers(entry: str, path: str) -> bool:
    """Whether an entry names the path or one of its folders. The project root names nothing."""
    parts = path.split("/")
    for length in range(len(parts), 0, -1):
        name = "/".join(parts[:length])
        for spelled in (name, f"./{name}"):
            before, found, after = entry.partition(spelled)
            while found:
                if _stands_alone(before, after, is_folder=length < len(parts), name=name):
                    return True
                skipped, found, after = after.partition(spelled)
                before += spelled + skipped
    return False


def _stands_alone(before: str, after: str, *, is_folder: bool, name: str) -> bool:
    def joins(character: str) -> bool:
        return character.isascii() and (character.isalnum() or character in ("/", "_", "-"))

    slash = is_folder and after.startswith("/")
    rest = after[1:].lstrip("*") if slash else after
    if joins(before[-1:]) or before.endswith(".") or joins(rest.removeprefix(".")[:1]):
        return False
    # In "waiting for tests", the word is not the folder.
    leads = not any(character.isalpha() for character in before)
    return not is_folder or slash or "/" in name or leads or before.endswith("`")
