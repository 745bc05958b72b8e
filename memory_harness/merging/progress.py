"""Merging two progress files by section. The working side is the text that gets edited."""

from __future__ import annotations

from memory_harness.memory.markdown import Unit
from memory_harness.memory.outline import Outline

# One branch's answer is no use beside the other's.
_ONE_SIDED = ("goal", "next", "uncommitted")
_NOTHING = ("none", "无")

Key = tuple[str, str]


class _Side:
    """Each block of text by its section and its words."""

    def __init__(self, content: str) -> None:
        self.outline = Outline(content)
        groups = self.outline.groups
        self.roles = {unit: group.role for group in groups for unit in group.units}
        # "Done" on one side and "State" on the other are one section. A log's entries are not.
        self._named = {g.head: g.role for g in groups if g.exact and not g.key}
        self.blocks: dict[Key, Unit] = {
            (self.section(unit), " ".join(unit.text.split())): unit
            for unit in self.outline.all
            if unit.kind != "heading" or (unit in self.roles and ":" in unit.title.rstrip(":"))
        }

    def section(self, unit: Unit) -> str:
        chain = (*unit.parents, unit) if unit.kind == "heading" else unit.parents
        if chain and chain[-1] in self._named:
            return self._named[chain[-1]]
        return "/".join(u.title.lower() for u in chain if u.level > 1 or u.start)


def merge(base: str, working: str, other: str) -> tuple[str, list[str]]:
    """The merged text, and what of either side it lacks."""
    old, ours, theirs = _Side(base), _Side(working), _Side(other)
    added = {k: u for k, u in theirs.blocks.items() if k not in old.blocks and k not in ours.blocks}
    if not ours.outline.groups:
        return (working, [_quoted(u) for u in added.values()]) if ours.blocks else (other, [])
    said = {role for role in _ONE_SIDED if ours.outline.live(role)} | {"uncommitted"}
    taken = {key: unit for key, unit in added.items() if theirs.roles.get(unit) not in said}
    filled = {key[0] for key, unit in ours.blocks.items() if not _is_nothing(unit)}
    taken = {k: unit for k, unit in taken.items() if not (_is_nothing(unit) and k[0] in filled)}
    growing = {section for section, _ in taken}
    dropped = [
        unit
        for key, unit in ours.blocks.items()
        if ours.roles.get(unit) not in said
        and unit.kind != "heading"
        and (
            (key in old.blocks and key not in theirs.blocks)
            or (_is_nothing(unit) and key[0] in growing)
        )
    ]
    lost = [*(unit for key, unit in added.items() if key not in taken), *dropped]
    merged = _edited(working, ours, theirs, taken, dropped)
    return merged, [_quoted(unit) for unit in lost if not _is_nothing(unit)]


def constraints(content: str) -> list[str]:
    units = (unit for group in Outline(content).live("constraints") for unit in group.units)
    return [unit.text for unit in units if unit.kind != "heading" and not _is_nothing(unit)]


def _is_nothing(unit: Unit) -> bool:
    return unit.body.lower().strip(".。 ") in _NOTHING


def _quoted(unit: Unit) -> str:
    return "".join(f"## {parent.title}\n" for parent in unit.parents[-1:]) + unit.text


def _edited(
    working: str, ours: _Side, theirs: _Side, taken: dict[Key, Unit], dropped: list[Unit]
) -> str:
    lines = working.rstrip("\n").split("\n")
    last = {ours.section(unit): unit for unit in ours.outline.all}
    ends = {section: unit.end for section, unit in last.items()}
    logged = (u.start for u in ours.outline.all if u.level > 1 and ours.outline.is_logged(u))
    new_at = next(logged, len(lines)) if ours.outline.direction < 0 else len(lines)
    inserted: dict[int, list[str]] = {}
    # Sections that are there come first: a new one may begin just where one of them ends.
    for (section, _), unit in sorted(taken.items(), key=lambda pair: pair[0][0] not in last):
        at = ends.get(section, new_at if theirs.outline.is_logged(unit) else len(lines))
        block = inserted.setdefault(at, [])
        for heading in unit.parents if section not in ends else ():
            if theirs.section(heading) not in last:
                block += ["", *heading.lines]
                last[theirs.section(heading)] = heading
        joins = section in last and last[section].kind == unit.kind in ("item", "row")
        block += [""] * (not joins) + unit.lines
        last[section] = unit
    gone = {number for unit in dropped for number in range(unit.start, unit.end)}
    merged: list[str] = []
    for number, line in enumerate([*lines, ""]):
        block = inserted.get(number, [])
        block = block[1:] if block[:1] == [""] and merged[-1:] in ([], [""]) else block
        merged += block + [""] * bool(block and line.startswith("#"))
        doubled = not line and merged[-1:] == [""] and number - 1 in gone
        merged += [] if number in gone or doubled else [line]
    return "\n".join(merged).rstrip("\n") + "\n"
