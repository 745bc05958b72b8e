"""Merging Markdown: git's merge if it is clean, and else entry by entry against the base."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Literal

from memory_harness.memory.progress.place import NONE_WORDS
from memory_harness.merging import ordering, pairing, text, tree
from memory_harness.merging.pairing import Versions
from memory_harness.merging.text import Merged
from memory_harness.merging.tree import Document, Node

Side = Literal["ours", "theirs"]

_TURNING_OVER = ("done", "blockers")  # In these lists, entries come and go all the time.
# The entry that supersedes says so too, so this line is no reason to keep an archived one.
_SUPERSEDED = "Superseded by: "
_CONFLICT = re.compile(r"(?ms)^<{7,} .*^>{7,} ")


def merge(
    base: str,
    ours: str,
    theirs: str,
    *,
    roles: Callable[[str], Mapping[int, str]] = lambda _: {},
    ignore_dates: bool = False,
    of_rules: bool = False,
) -> Merged:
    """`roles` names the sections of a text that have one, by the line that opens them."""
    titled = all(map(tree.has_one_title, (base, ours, theirs)))

    def parse(content: str) -> Document:
        lines = text.lines_of(content)
        return tree.parse(
            lines, roles(content), titled=titled, ignore_dates=ignore_dates, of_rules=of_rules
        )

    documents = parse(base), parse(ours), parse(theirs)
    clean = text.by_git(base, ours, theirs)
    if clean is not None:
        result = parse(clean)
        if not (_doubles_an_entry(result, *documents[1:]) or _surplus(result, *documents)):
            return Merged(clean, clean)
    # Where two merges cross, git merges their bases first. Each side has then "deleted" the
    # other's half of a conflict in that base, and both halves would go.
    if _CONFLICT.search(base):
        return text.with_gits_conflicts(base, ours, theirs)
    merged = _of_documents(*documents)
    # An entry that went to another section, or into another entry, is not followed there.
    if _surplus(parse(merged.ours), *documents) & _surplus(parse(merged.theirs), *documents):
        return text.with_gits_conflicts(base, ours, theirs)
    return merged


def _of_documents(base: Document, ours: Document, theirs: Document) -> Merged:
    first = _Merge(base, ours, theirs, "ours")
    our_way = first.run()
    if not first.met_conflict:
        return Merged(our_way, our_way)
    return Merged(our_way, _Merge(base, ours, theirs, "theirs").run())


def of_lines(base: list[str], ours: list[str], theirs: list[str]) -> Merged:
    """Each line is an entry."""
    return _of_documents(_flat(base), _flat(ours), _flat(theirs))


def _flat(lines: list[str]) -> Document:
    entries: list[Node] = []
    gap: list[str] = []
    for line in lines:
        if line.strip():
            entries.append(Node("row", [line], gap=gap, after="row" if entries else ""))
            gap = []
        else:
            gap.append(line)
    return Document(entries, gap)


def _paths(entries: list[Node], parents: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    for entry in entries:
        yield (*parents, entry.name)
        yield from _paths(entry.children, (*parents, entry.name))


def _doubles_an_entry(merged: Document, ours: Document, theirs: Document) -> bool:
    """git sees no conflict where both sides add one entry, each in another place."""
    most = Counter(_paths(ours.entries)) | Counter(_paths(theirs.entries))
    counts = Counter(_paths(merged.entries))
    return any(count > 1 and most[path] == 1 for path, count in counts.items())


def _own_lines(entries: list[Node]) -> Iterator[str]:
    """Their lines, except those that recur by nature: fields, and known sections' headings."""
    for entry in entries:
        if not entry.opens_section:
            yield from (line.strip() for line in entry.head if line.strip())
        if not entry.id:
            yield from _own_lines(entry.children)


def _surplus(merged: Document, base: Document, ours: Document, theirs: Document) -> set[str]:
    """The lines of the base that have come back, or are there twice."""
    now, old, our, their = (Counter(_own_lines(d.entries)) for d in (merged, base, ours, theirs))
    expected = our + their - old
    return {line for line in old if old[line] == 1 and now[line] > expected[line]}


def _says_more(entry: Node, other: Node) -> bool:
    known = {part.statement for part in other.walk()}
    new = (part.statement for part in entry.walk() if part.statement not in known)
    return any(not statement.startswith(_SUPERSEDED) for statement in new)


def _is_nothing(lines: list[str]) -> bool:
    return " ".join(lines).lower().strip("-*.。 ") in NONE_WORDS


def _without_placeholder(merged: dict[Versions, list[str]]) -> dict[Versions, list[str]]:
    """One side's "None." gives way to the other side's blocker."""
    contents = [lines for versions, lines in merged.items() if versions.entry.kind != "comment"]
    if all(map(_is_nothing, contents)):
        return merged
    return {
        versions: lines
        for versions, lines in merged.items()
        if not _is_nothing(lines) or (versions.ours and versions.theirs)
    }


class _Merge:
    """One pass, in which every conflict is settled in favour of one side."""

    def __init__(self, base: Document, ours: Document, theirs: Document, favoured: Side) -> None:
        self._documents = base, ours, theirs
        self._favoured = favoured
        self.met_conflict = False

    def run(self) -> str:
        base, ours, theirs = self._documents
        tail = theirs.tail if ours.tail == base.tail else ours.tail
        return text.joined(self._list(base.entries, ours.entries, theirs.entries, "") + tail)

    def _conflict(self, ours: list[str], theirs: list[str]) -> list[str]:
        self.met_conflict = True
        return ours if self._favoured == "ours" else theirs

    def _conflict_of_wholes(self, versions: Versions) -> list[str]:
        ours = versions.ours.lines if versions.ours else []
        theirs = versions.theirs.lines if versions.theirs else []
        return self._conflict(ours, theirs)

    def _list(self, base: list[Node], ours: list[Node], theirs: list[Node], role: str) -> list[str]:
        paired = pairing.pair(base, ours, theirs, turns_over=role in _TURNING_OVER)
        merged = {}
        for versions in dict.fromkeys(paired[entry] for entry in ours + theirs):
            if lines := self._entry(versions):
                merged[versions] = lines
        if role:
            merged = _without_placeholder(merged)
        our_order = [paired[entry] for entry in ours if paired[entry] in merged]
        their_order = [paired[entry] for entry in theirs if paired[entry] in merged]
        result: list[str] = []
        after = ""
        for versions in ordering.in_order(base, our_order, their_order):
            result += ordering.gap_before(versions, after, (ours or theirs)[0].gap)
            result += merged[versions]
            after = versions.entry.kind
        return result

    def _children(self, versions: Versions) -> list[str]:
        entries = versions.base, versions.ours, versions.theirs
        base, ours, theirs = (entry.children if entry else [] for entry in entries)
        return self._list(base, ours, theirs, versions.entry.role)

    def _entry(self, versions: Versions) -> list[str]:
        """Its merged lines. There are none if it goes."""
        base = versions.base
        ours = versions.ours
        theirs = versions.theirs
        if not (ours and theirs):
            return self._deleted(versions, base) if base else versions.entry.lines
        if ours.text == theirs.text:
            return ours.lines
        one_decision_twice = ours.id and not base
        diverged = one_decision_twice and _says_more(ours, theirs) and _says_more(theirs, ours)
        if versions.rivals or diverged:
            return self._conflict_of_wholes(versions)
        children = self._children(versions)
        if ours.is_label and theirs.is_label and ours.is_bare_label != theirs.is_bare_label:
            # "Blockers: None." gives way to "Blockers:" if anything is left under that.
            fitting = ours if ours.is_bare_label == bool(children) else theirs
            return fitting.head + children
        return self._head(base, ours, theirs) + children

    def _deleted(self, versions: Versions, base: Node) -> list[str]:
        kept = versions.entry
        if not _says_more(kept, base):
            return []
        if kept.opens_section:  # To leave out "Blockers" only says that there are none.
            return kept.head + self._children(versions)
        return self._conflict_of_wholes(versions)

    def _head(self, base: Node | None, ours: Node, theirs: Node) -> list[str]:
        if base and ours.head == base.head:
            return theirs.head
        if base and theirs.head == base.head:
            return ours.head
        if ours.statement == theirs.statement:
            return theirs.head if theirs.is_verbatim and not ours.is_verbatim else ours.head
        if ours.opens_section and ours.role == theirs.role:
            return ours.head
        if base is None:
            return self._conflict(ours.head, theirs.head)
        if ours.wording == base.wording:
            return theirs.head
        if theirs.wording == base.wording:
            return ours.head
        clean = text.by_git(*(text.joined(entry.head) for entry in (base, ours, theirs)))
        return self._conflict(ours.head, theirs.head) if clean is None else text.lines_of(clean)
