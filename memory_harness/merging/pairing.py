"""Finding each entry of one list in the two other versions of that list.

A likeness only decides whether two changes are a conflict. It never takes an entry out.
"""

from __future__ import annotations

import difflib
from collections import Counter
from dataclasses import dataclass

from memory_harness.memory import markdown
from memory_harness.memory.progress.edit import KEPT_DONE
from memory_harness.merging.tree import Node
from memory_harness.text import words


@dataclass(eq=False)
class Versions:
    """One entry, as each version has it or lacks it."""

    base: Node | None = None
    ours: Node | None = None
    theirs: Node | None = None
    rivals: bool = False  # Each side put something else in the base's place.

    @property
    def entry(self) -> Node:
        found = self.ours or self.theirs
        assert found, "An entry that neither side has is in no list."
        return found


class _Side:
    """What became of the base's entries on one side."""

    def __init__(self, base: list[Node], entries: list[Node], *, turns_over: bool) -> None:
        self.entries = entries
        self.kept: dict[Node, Node] = {}
        self.edited: set[Node] = set()  # Those of the base that are known only by a likeness.
        self.in_place_of: dict[Node, Node] = {}
        replacements = self._align(base)
        self._find_moved(base)
        taken = set(self.kept.values())
        for before, after in replacements:
            gone = [entry for entry in before if entry not in self.kept and not entry.id]
            new = [entry for entry in after if entry not in taken and not entry.id]
            # `checkpoint --done` has pushed every older item out of such a list.
            rolled_over = turns_over and len(new) >= KEPT_DONE
            if not rolled_over:
                self._find_edited(gone, new, turns_over=turns_over)
            if not turns_over:
                self._find_replaced(gone, new)

    def _align(self, base: list[Node]) -> list[tuple[list[Node], list[Node]]]:
        """Pair what is unchanged. Returns the stretches that were replaced, and by what."""
        before = [e.text for e in base]
        after = [e.text for e in self.entries]
        changes = difflib.SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
        replacements = []
        for change, start, end, own_start, own_end in changes:
            old = base[start:end]
            new = self.entries[own_start:own_end]
            if change == "equal":
                self.kept.update(zip(old, new, strict=True))
            elif change == "replace":
                replacements.append((old, new))
        return replacements

    def _find_moved(self, base: list[Node]) -> None:
        """Pair the entries that have moved, or that have changed but kept their name."""
        old = _by_identity(base)
        taken = set(self.kept.values())
        for identity, entry in _by_identity(self.entries).items():
            if identity in old and old[identity] not in self.kept and entry not in taken:
                self.kept[old[identity]] = entry

    def _find_edited(self, gone: list[Node], new: list[Node], *, turns_over: bool) -> None:
        gists = {entry: set(words.gist(entry.words)) for entry in gone + new}
        pairs = []
        for old in gone:
            for entry in new:
                likeness = _likeness(gists[old], gists[entry])
                # Where entries come and go, "Built cart" and "Built tax" are two of them.
                is_alike = likeness > 0.5 if turns_over else likeness >= 0.5
                if is_alike and old.kind == entry.kind:
                    pairs.append((likeness, old, entry))
        taken = set()
        for _, old, entry in sorted(pairs, key=lambda pair: -pair[0]):
            if old not in self.kept and entry not in taken:
                self.kept[old] = entry
                self.edited.add(old)
                taken.add(entry)

    def _find_replaced(self, gone: list[Node], new: list[Node]) -> None:
        taken = {self.kept.get(old) for old in gone}
        unpaired = [old for old in gone if old not in self.kept]
        for place, old in enumerate(unpaired):
            others = [entry for entry in new if entry not in taken and entry.kind == old.kind]
            if others:
                self.in_place_of[old] = others[min(place, len(others) - 1)]

    def drop_edits_that_are_new_on(self, other: _Side) -> None:
        """What looks like an edit here is none if the other side has it as another entry."""
        theirs = _by_identity(other.entries)
        for old in self.edited:
            twin = theirs.get(self.kept[old].name)
            if twin and twin is not other.kept.get(old) and twin.name != old.name:
                del self.kept[old]

    def added(self) -> list[Node]:
        kept = set(self.kept.values())
        return [entry for entry in self.entries if entry not in kept]


def pair(
    base: list[Node], ours: list[Node], theirs: list[Node], *, turns_over: bool
) -> dict[Node, Versions]:
    """The versions of every entry of the two sides.

    In a list that `turns_over`, a new entry in an old one's place is most often no edit of it.
    """
    our_side = _Side(base, ours, turns_over=turns_over)
    their_side = _Side(base, theirs, turns_over=turns_over)
    our_side.drop_edits_that_are_new_on(their_side)
    their_side.drop_edits_that_are_new_on(our_side)
    found: dict[Node, Versions] = {}

    def note(versions: Versions) -> None:
        for entry in (versions.ours, versions.theirs):
            if entry:
                found[entry] = versions

    for old in base:
        note(Versions(old, our_side.kept.get(old), their_side.kept.get(old)))
    for our, their in _twins(base, our_side, their_side):
        note(Versions(None, our, their))
    for old in base:
        ours_new = our_side.in_place_of.get(old)
        theirs_new = their_side.in_place_of.get(old)
        if ours_new and theirs_new and ours_new not in found and theirs_new not in found:
            note(Versions(old, ours_new, theirs_new, rivals=True))
    found |= {entry: Versions(ours=entry) for entry in ours if entry not in found}
    found |= {entry: Versions(theirs=entry) for entry in theirs if entry not in found}
    return found


def _by_identity(entries: list[Node]) -> dict[str, Node]:
    """By name, or by its whole text where a name recurs, as "## Decision" does in some logs."""
    counts = Counter(entry.name for entry in entries)
    return {entry.name if counts[entry.name] == 1 else entry.text: entry for entry in entries}


def _likeness(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / max(len(one) + len(other), 1)


def _twins(base: list[Node], ours: _Side, theirs: _Side) -> list[tuple[Node, Node]]:
    """The entries that both sides added."""
    our_new = ours.added()
    their_new = theirs.added()
    counts = Counter(entry.name for entry in our_new) | Counter(entry.name for entry in their_new)
    counts.update(entry.name for entry in base)

    def identity(entry: Node) -> str:
        return entry.name if counts[entry.name] == 1 else entry.text

    waiting: dict[str, list[Node]] = {}
    for entry in their_new:
        waiting.setdefault(identity(entry), []).append(entry)
    before = _added_before(ours.entries, our_new) | _added_before(theirs.entries, their_new)
    openers = _openers(ours.entries, our_new) | _openers(theirs.entries, their_new)
    twins: dict[Node, Node] = {}

    def differ_in(leads: dict[Node, Node], our: Node, their: Node) -> bool:
        """Whether both have a lead, and those two are not one entry."""
        return our in leads and their in leads and twins.get(leads[our]) is not leads[their]

    for our in our_new:
        for their in waiting.get(identity(our), []):
            if differ_in(openers, our, their):
                continue
            if differ_in(before, our, their) and _is_field_of(our, before[our], before[their]):
                continue
            twins[our] = their
            waiting[identity(our)].remove(their)
            break
    return list(twins.items())


def _is_field_of(entry: Node, our_lead: Node, their_lead: Node) -> bool:
    """A line "Status: accepted" after two different "Decision:" lines is said of two things."""
    label = _label(our_lead)
    is_field = _label(entry) not in ("", label)
    return is_field and bool(label) and label == _label(their_lead)


def _added_before(entries: list[Node], added: list[Node]) -> dict[Node, Node]:
    """For each entry that follows a new one, that one."""
    new = set(added)
    return {entries[at + 1]: entry for at, entry in enumerate(entries[:-1]) if entry in new}


def _openers(entries: list[Node], added: list[Node]) -> dict[Node, Node]:
    """For each entry that makes sense only under a new one, that one.

    A row belongs to its table's header, and code or a list to the words that introduce it.
    """
    openers: dict[Node, Node] = {}
    for entry, lead in _added_before(entries, added).items():
        if entry.kind == lead.kind and lead in openers:
            openers[entry] = openers[lead]
        elif _introduces(lead, entry):
            openers[entry] = lead
    return openers


def _introduces(lead: Node, entry: Node) -> bool:
    if entry.kind == "row":
        return lead.kind == "header"
    if entry.kind == "code":
        return lead.kind in ("text", "item")
    is_attached = not entry.gap or lead.wording.rstrip("*_").endswith((":", "："))
    return entry.kind in ("item", "header") and lead.kind == "text" and is_attached


def _label(entry: Node) -> str:
    if entry.id:
        return ""
    if entry.kind == "heading":
        return entry.wording
    label = markdown.label(entry.head[0])[0]
    return "" if markdown.date_in(label) else label
