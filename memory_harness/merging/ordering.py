"""Where each entry of a merged list stands, and the blank lines before it."""

from __future__ import annotations

from memory_harness.memory import markdown
from memory_harness.merging.pairing import Versions
from memory_harness.merging.tree import Node

_LISTED = ("item", "row")
_DEEPEST = 7


def in_order(base: list[Node], ours: list[Versions], theirs: list[Versions]) -> list[Versions]:
    """Our order, unless only they have changed it.

    An entry that only the other side has goes after its lead, the entry before it on that side.
    """
    if _is_reordered(base, theirs) and not _is_reordered(base, ours):
        ours, theirs = theirs, ours
    newest_first = _runs_newest_first(ours) or _runs_newest_first(theirs)
    merged = list(ours)
    shared = set(ours) & set(theirs)
    lead = None
    for versions in theirs:
        if versions not in shared:
            at = merged.index(lead) + 1 if lead else 0
            while at < len(merged) and merged[at] not in shared:
                if _goes_before(versions.entry, merged[at].entry, lead, newest_first=newest_first):
                    break
                at += 1
            merged.insert(at, versions)
        lead = versions
    # A block after a heading, or a deeper heading after it, would become part of its section.
    return sorted(merged, key=lambda versions: -(versions.entry.level or _DEEPEST))


def _is_reordered(base: list[Node], side: list[Versions]) -> bool:
    kept = [versions.base for versions in side if versions.base]
    present = set(kept)
    return kept != [entry for entry in base if entry in present]


def _date(entry: Node) -> str:
    return markdown.date_in(entry.head[0] if entry.level else entry.wording[:12])


def _runs_newest_first(side: list[Versions]) -> bool:
    dates = [date for versions in side if (date := _date(versions.entry))]
    return bool(dates) and dates[0] > dates[-1]


def _goes_before(new: Node, other: Node, lead: Versions | None, *, newest_first: bool) -> bool:
    """Whether the new entry goes before one that the other side added in the same place."""
    continues_list = lead is not None and lead.entry.kind == new.kind and new.kind in _LISTED
    if new.kind == "title" or (continues_list and other.kind != new.kind):
        return True
    if not (_date(new) and _date(other)):
        return False
    return _date(new) > _date(other) if newest_first else _date(new) < _date(other)


def gap_before(versions: Versions, after: str, opening: list[str]) -> list[str]:
    """`after` is the kind of the entry now before it, and `opening` the list's first gap."""
    base = versions.base
    sides = [entry for entry in (versions.ours, versions.theirs) if entry]
    if base and sides[0].gap == base.gap:
        sides.reverse()  # A side that has changed the gap comes first.
    for entry in sides:
        has_rule = any(line.strip() for line in entry.gap)
        if entry.after == after or has_rule:
            return entry.gap
    if not after:
        return opening
    return [] if after == versions.entry.kind and after in _LISTED else [""]
