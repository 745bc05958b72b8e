"""Reading decisions, whether `decide` wrote them or someone typed them in a shape of their own."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterable
from itertools import pairwise

from memory_harness.memory import markdown
from memory_harness.memory.decided import Entry, by_date
from memory_harness.memory.markdown import Unit
from memory_harness.system import files

DIGEST = "> Digest: "

_ID = r"(?:(?:ADR|DEC|DR)[- ]?|D-|D(?=\d+(?:[:.)]|\s[-–—]|$)))(?:[0-9a-f]{6}|\d{1,5})\b"
_LEADING_ID = re.compile(rf"[\W_]{{0,4}}({_ID})[\W_]*|(\d{{1,3}})[.)]\s+", re.I)
_FIELDS = {
    "superseded_by": r"(?:superseded|replaced) by|被取代",
    "supersedes": r"supersedes|replaces|取代",
    "rejected": (
        r"rejected|(?:options?|alternatives?) rejected|alternatives?|not chosen|ruled out"
        r"|被?否决|被?拒绝|放弃|弃用|排除|备选|替代方案|기각|却下"
    ),
    "why": r"why|reason(?:s|ing)?$|rationale|原因|理由|이유",
    "decision": r"decision$|chosen|choice$|决[定策]$|결정$",
    "constraints": r"constraints?$|约束|限制$",
    "status": r"status$|状态$",
    "date": r"date$|日期",
    "pinned": r"pinned",
    "context": r"context|impact|consequences|options|trade-?offs|背景|影响",
}
_FIELD = re.compile("|".join(f"(?P<{name}>{words})" for name, words in _FIELDS.items()))
_INLINE = re.compile(r"(?:\b(Why|Reason|Rejected|Constraints?)|(原因|理由|否决|约束))\**[:：]\**")
_RETIRED = re.compile(r"superseded|deprecated|replaced|obsolete|reverted|已?废弃|已被?取代", re.I)
_REASON_FOLLOWS = re.compile(
    r"[:：,，]|\s[-–—]+\s|—|\s(?:because|since|as|which|due|is|was|would|too|needs?|adds?)\s|因为"
)
# A bracket that is never closed is kept, with the rest, so that no later one is tried.
_ASIDE = re.compile(r"[(（][^)）]*[)）]|([(（].*)")
_END = re.compile(r"<!-- end \S+ -->")
_INLINE_MARK = re.compile(rf" \(superseded by {_ID}\)", re.I)
_LATER_MARKS = re.compile(rf"{_INLINE_MARK.pattern}|\n- Superseded by: {_ID}", re.I)
_MARKED = re.compile(
    rf"^\W*[(\[*]superseded[)\]*]|[(\[*]superseded[)\]*]\W*$"
    rf"|superseded by:? \W?{_ID}|^(?>\W*?~~)(?:.*\w)?+(?>[^\w\n]*?~~)\W*$",
    re.I,
)
_NONE = re.compile(r"(?:none|n/?a|no|nothing|无)\b|\W*$", re.I)
_SUPERSEDES = re.compile(
    r"(?im)^(?:[-*]|[^\S\n])*+(?:supersedes|replaces|取代)[*\s]*[:：]\**\s*(.*)"
)
_WRITTEN_DATE = re.compile(r" \((\d{4}-\d\d-\d\d)\)$")


class Decision(Entry):
    def __init__(self, units: list[Unit], path: str) -> None:
        head = units[0]
        super().__init__(path, {})
        self.head = head
        self.start, self.end = head.start, units[-1].end
        self.text = "\n".join(unit.text for unit in units)
        self.fields = _fields(units)
        self.rejected = _rejected_options(self)
        name = head.title or _INLINE_MARK.sub("", head.body)
        marker = _LEADING_ID.match(name)
        own_id = marker[1] if marker else None
        self.title = " ".join(name[marker.end() if marker else 0 :].split())
        if not head.title:
            label, value = markdown.label(self.title)
            self.title = value if _field_name(label) == "decision" else self.title
            self.title = _INLINE.split(self.title)[0].rstrip("-* ").replace("**", "") or self.title
        # An entry with no id of its own is known by its words, which no branch can clash over.
        self.id = own_id or f"D-{files.digest(self.title)[:6]}"
        written = "".join(_WRITTEN_DATE.findall(name))  # The title may mention another date.
        places = [written, self.field("date"), name[:12], head.title]
        places += [parent.title for parent in head.parents]
        self.date = next((date for place in places if (date := markdown.date_in(place))), "")
        self.title = self.title.removesuffix(f" ({self.date})")
        self.pinned = self.field("pinned").lower().startswith(("y", "true"))
        self.superseded = bool(
            not _NONE.match(self.field("superseded_by"))
            or _RETIRED.match(self.field("status"))
            or _MARKED.search(head.title or head.text)
            or _MARKED.search(self.title)
        )

    @property
    def identity(self) -> tuple[str, str]:
        """Equal for two copies of an entry. Ids and titles are not: people repeat those."""
        return self.date, " ".join(_LATER_MARKS.sub("", self.text).split())


def _field_name(label: str) -> str:
    found = _FIELD.match(label.lower().strip("*_ :："))
    return found.lastgroup or "" if found else ""


def _fields(units: list[Unit]) -> dict[str, list[str]]:
    fields: dict[str, list[str]] = {}
    section = "prose"
    for unit in units:
        if unit.kind == "heading":
            section = "prose" if unit is units[0] else _field_name(unit.title) or "other"
            continue
        current, whole = section, unit is units[0]
        for number, line in enumerate(unit.lines):
            label, value = markdown.label(line)
            name = _field_name(label) if number or not whole else ""
            if name:
                current = name
                fields.setdefault(name, []).append(value)
                if unit.kind == "text" and not value:
                    section = name
            elif line.strip() and not (whole and current == "prose"):
                values = fields.setdefault(current, [])
                said = line.strip().lstrip("-*+ ")
                if number and values and said == line.strip():
                    values[-1] += " " + said
                else:
                    values.append(said)
    if units[0].kind != "heading":
        # One bullet may hold it all: "Use X. Reason: ... Rejected: ..."
        _, *rest = _INLINE.split(" ".join(units[0].body.split()))
        for english, chinese, value in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            fields.setdefault(_field_name(english or chinese), [value.strip(" -")])
    return fields


def _is_one_decision(heading: Unit, inside: list[Unit]) -> bool:
    """As against a topic or a date, whose bullets or subsections are each a decision."""
    own = [unit for unit in inside if unit.parents[-1] is heading]
    labels = [unit.title or markdown.label(unit.lines[0])[0] for unit in own]
    named = {name for label in labels if (name := _field_name(label))}
    subsections = any(unit.kind == "heading" for unit in own)
    marker = _LEADING_ID.match(heading.title)
    if _has_id(heading):
        return True
    if any([*map(_field_name, labels)].count(name) > 1 for name in ("decision", "why")):
        return False
    if heading.level == 1 and not heading.start:
        return len(named) > 1 and not any(map(_has_id, own))
    listed = [unit for unit in own if unit.kind in ("item", "row")]
    return bool(named - {"context"}) or not (subsections or (listed and not marker))


def _table_entry(row: Unit, header: Unit) -> Unit:
    """A table's row as a bullet, with its columns as labelled lines."""
    names, cells = (
        [c.strip() for c in re.split(r"(?<!\\)\|", u.lines[0].strip()[1:])] for u in (header, row)
    )
    pairs = [(name, cell) for name, cell in zip(names, cells, strict=False) if cell]
    title = " ".join(cell for name, cell in pairs if _field_name(name) in ("", "decision"))
    entry = Unit("item", row.start, f"- {title}", row.parents)
    entry.lines += [f"  {n}: {c}" for n, c in pairs if _field_name(n) not in ("", "decision")]
    return entry


def _has_id(heading: Unit) -> bool:
    marker = heading.title and _LEADING_ID.match(heading.title)
    return bool(marker and marker[1])


def _is_prose_entry(unit: Unit) -> bool:
    marked = markdown.date_in(unit.text[:14]) or _INLINE.search(unit.text)
    return bool(marked) and unit.kind == "text" and not unit.text.startswith(">")


def _contents(units: list[Unit], content: str) -> dict[Unit, list[Unit]]:
    """What stands under each heading. An entry also ends at its end mark or at the next id."""
    ends = [
        n
        for n, line in enumerate(content.split("\n"))
        if line[:8] == "<!-- end" and _END.match(line)
    ]
    under: dict[Unit, list[Unit]] = {}
    for unit in units:
        passed = bisect(ends, unit.start)
        chain = [*unit.parents, unit]
        innermost_id = max((u.level for u in chain if _has_id(u)), default=0)
        for parent in unit.parents:
            nested = innermost_id > parent.level and _has_id(parent)
            if passed == bisect(ends, parent.start) and not nested:
                under.setdefault(parent, []).append(unit)
    return under


def _following_fields(units: list[Unit], at: int) -> list[Unit]:
    """The "Why:" and "Rejected:" lines that stand beside an entry, not indented under it."""
    end = at + 1
    while end < len(units) and units[end].kind in ("item", "text"):
        if _field_name(markdown.label(units[end].lines[0])[0]) in ("", "decision"):
            break
        end += 1
    return units[at + 1 : end]


def parse(content: str, path: str, replaced: Iterable[str] = ()) -> list[Decision]:
    """The file's decisions, oldest first as far as can be told."""
    units = markdown.parse(content)
    under = _contents(units, content)
    found: list[Decision] = []
    taken: set[Unit] = set()
    header: Unit | None = None
    for at, unit in enumerate(units):
        if unit in taken:
            continue
        header = header or unit if unit.kind == "row" else None
        if unit.kind == "heading":
            inside = under.get(unit, [])
            # Alone, a heading is a decision only if it states one; else it is an emptied topic.
            states = unit.level > 1 and (_has_id(unit) or unit.title.count(" ") > 1)
            if (inside or states) and _is_one_decision(unit, inside):
                found.append(Decision([unit, *inside], path))
                taken.update(inside)
        elif header:
            if unit is not header and unit.lines[0].strip("|-: "):
                found.append(Decision([_table_entry(unit, header)], path))
                found[-1].end = unit.end
        elif (
            (fields := _following_fields(units, at)) or unit.kind == "item" or _is_prose_entry(unit)
        ):
            found.append(Decision([unit, *fields], path))
            taken.update(fields)
    dates = [decision.date for decision in found if decision.date]
    if sum((a < b) - (a > b) for a, b in pairwise(dates)) < 0:
        found.reverse()
    # `decide` appends whichever way the file runs.
    found = by_date([found])
    # A later entry's word is enough, even where the old one was never marked.
    retired = replaced_in(content).union(replaced)
    for decision in found:
        decision.superseded = decision.superseded or decision.id.lower() in retired
    return found


def replaced_in(content: str) -> set[str]:
    named = (value for value in _SUPERSEDES.findall(content) if not _NONE.match(value))
    return {found.lower() for value in named for found in re.findall(_ID, value, re.I)}


def prose_between(content: str, found: list[Decision]) -> str:
    """The file with its entries and any archive digest blanked out, line for line."""
    lines = ["" if line.startswith(DIGEST) else line for line in content.split("\n")]
    for decision in found:
        lines[decision.start : decision.end] = [""] * (decision.end - decision.start)
    return "\n".join(lines)


def _rejected_options(decision: Decision) -> list[str]:
    """The names of what was turned down, without the reasons."""
    names = []
    for value in decision.fields.get("rejected", []):
        for clause in re.split(r"[;；。]|\.\s", _ASIDE.sub(r"\1", value)):
            lead = _REASON_FOLLOWS.split(clause, maxsplit=1)[0]
            names += re.split(r"、|(?<!\s)\s+(?:or|and|/)\s+|[和或]", lead)
    return [name for raw in names if (name := raw.strip(" *`\"'."))]
