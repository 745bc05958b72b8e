"""A Markdown file as nested entries. Every line is in one of them, so none can get lost."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from memory_harness.memory import markdown
from memory_harness.rules import bracket

_BULLET = re.compile(r"^\s*(?:[-*+•]|\d{1,4}[.)])\s+")
_BOX = re.compile(r"^\[.\] ")
_DATE = re.compile(r"^\d{4}-\d\d-\d\d:? ")
_RULE = re.compile(r"[-*_]{3,}")
_UNDER_HEADER = re.compile(r"\|[-:| ]*-[-:| ]*")
# The ids that `decide` gives are random. A hand-written "D-5" can be two decisions.
_DECISION_ID = re.compile(r"#+ (D-[0-9a-f]{6}):")
_DROPPED = re.compile(rf"<!-- (dropped {bracket.ID}) -->")


@dataclass(eq=False)
class Node:
    """One entry of a file: a section with all under it, an item with its sub-items, or a block."""

    kind: str  # One of `markdown.Unit`'s, or title, comment, or a table's header.
    head: list[str]  # Its own lines, without those of its children.
    start: int = 0
    level: int = 0  # A heading's.
    children: list[Node] = field(default_factory=list)
    gap: list[str] = field(default_factory=list)  # The blank lines and rules before it.
    after: str = ""  # The kind of the sibling before it.
    role: str = ""  # What a section, label or title is for, if that is known whatever it is called.
    ignores_date: bool = False
    is_of_rules: bool = False

    @cached_property
    def lines(self) -> list[str]:
        return self.head + [line for child in self.children for line in child.gap + child.lines]

    @cached_property
    def text(self) -> str:
        return "\n".join(self.lines)

    @cached_property
    def wording(self) -> str:
        """What its own lines say, however they are numbered, indented, wrapped and lined up."""
        lines = (line.removesuffix(markdown.VERBATIM) for line in self.head)
        text = " ".join(_BULLET.sub("", " ".join(lines)).split())
        if _UNDER_HEADER.fullmatch(text):
            text = re.sub(r"-+", "-", text)
        return re.sub(r" ?\| ?", "|", text) if text.startswith("|") else text

    @property
    def is_verbatim(self) -> bool:
        return any(line.endswith(markdown.VERBATIM) for line in self.head)

    @property
    def is_label(self) -> bool:
        """A line such as "Blockers:" that stands for a heading."""
        return bool(self.role) and self.kind in ("text", "item")

    @property
    def opens_section(self) -> bool:
        """Whether it is the heading or label of a section whose role is known."""
        return self.is_label or bool(self.role and self.level)

    @property
    def is_bare_label(self) -> bool:
        return self.is_label and not markdown.has_label_and_value(self.head[0])

    @cached_property
    def statement(self) -> str:
        """A lesson is the same lesson on whatever day it was learned."""
        return _DATE.sub("", self.wording) if self.ignores_date else self.wording

    @cached_property
    def id(self) -> str:
        if self.is_of_rules:
            return _id_among_rules(self.wording)
        found = _DECISION_ID.match(self.head[0]) if self.head else None
        return found[1] if found else ""

    @cached_property
    def name(self) -> str:
        """What it is known by in another version of the file. Ticking an item keeps its name."""
        return self.id or self.role or f"{self.kind} {_BOX.sub('', self.statement)}"

    @cached_property
    def words(self) -> str:
        """All that it says, without the date that it begins with."""
        own = _DATE.sub("", _BOX.sub("", self.wording))
        return " ".join([own, *(child.words for child in self.children)])

    def walk(self) -> Iterator[Node]:
        yield self
        for child in self.children:
            yield from child.walk()


def _id_among_rules(wording: str) -> str:
    if mark := _DROPPED.fullmatch(wording):
        return mark[1]
    _, fields = bracket.split(wording)
    return next((value for label, value in fields if label == "id"), "")


@dataclass(frozen=True)
class Document:
    entries: list[Node]
    tail: list[str]  # The blank lines and rules at its end.


def has_one_title(content: str) -> bool:
    """Whether a top-level heading, if there is one, names the file and no entry of it."""
    headings = [unit for unit in markdown.parse(content) if unit.kind == "heading"]
    return all(
        unit is headings[0] and not markdown.date_in(unit.title)
        for unit in headings
        if unit.level == 1
    )


def parse(
    lines: list[str], roles: Mapping[int, str], *, titled: bool, ignore_dates: bool, of_rules: bool
) -> Document:
    """`roles` is by line number. With `titled`, the title holds no entries of its own."""
    blocks, tail = _blocks(lines)
    top: list[Node] = []
    sections: list[Node] = []
    for block in blocks:
        can_have_role = block.level > 0 or len(block.head) == 1
        role = roles.get(block.start, "") if can_have_role else ""
        entry = replace(
            _as_rules(block) if of_rules else block, role=role, ignores_date=ignore_dates
        )
        if titled and entry.level == 1:
            entry = replace(entry, kind="title", role="title", level=0)
        while entry.level and sections and sections[-1].level >= entry.level:
            sections.pop()
        siblings = sections[-1].children if sections else top
        if siblings and _is_listed_under(siblings[-1], entry):
            siblings = siblings[-1].children
        _append(siblings, entry)
        if entry.level:
            sections.append(entry)
    return Document(top, tail)


def _as_rules(block: Node) -> Node:
    return replace(block, is_of_rules=True, children=list(map(_as_rules, block.children)))


def _is_listed_under(lead: Node, entry: Node) -> bool:
    return lead.kind == "text" and lead.is_bare_label and entry.kind == "item" and not entry.role


def _append(siblings: list[Node], entry: Node) -> None:
    entry.after = siblings[-1].kind if siblings else ""
    siblings.append(entry)


def _blocks(lines: list[str]) -> tuple[list[Node], list[str]]:
    """The blocks in order, and the gap after the last."""
    units = {unit.start: unit for unit in markdown.parse("\n".join(lines))}
    blocks: list[Node] = []
    gap: list[str] = []
    at = 0
    while at < len(lines):
        unit = units.get(at)
        is_spacing = not lines[at].strip() or _RULE.fullmatch(lines[at].strip())
        if is_spacing and not unit:
            gap.append(lines[at])
            at += 1
            continue
        if unit:
            end = unit.end
            entry = Node(unit.kind, lines[at:end], start=at, level=unit.level, gap=gap)
        else:
            end = _end_of_comment(lines, at)
            entry = Node("comment", lines[at:end], start=at, gap=gap)
        if entry.kind == "item":
            entry = _with_sub_items(entry)
        if entry.kind == "row" and end < len(lines) and _UNDER_HEADER.fullmatch(lines[end].strip()):
            entry = replace(entry, kind="header")
        blocks.append(entry)
        gap = []
        at = end
    return blocks, gap


def _end_of_comment(lines: list[str], start: int) -> int:
    if "<!--" not in lines[start]:
        return start + 1
    return next((at for at in range(start, len(lines)) if "-->" in lines[at]), start) + 1


def _with_sub_items(item: Node) -> Node:
    first = next((at for at in range(1, len(item.head)) if _BULLET.match(item.head[at])), None)
    if first is None:
        return item
    blocks, tail = _blocks(item.head[first:])
    if tail:
        return item  # Those lines would belong to no child.
    children: list[Node] = []
    for child in blocks:
        _append(children, child)
    return replace(item, head=item.head[:first], children=children)
