"""Where each decision in a file begins and ends, as its headings and nesting show."""

from __future__ import annotations

import re
from bisect import bisect
from collections import Counter
from collections.abc import Collection, Iterator

from memory_harness.memory import fields, markdown
from memory_harness.memory.markdown import Unit

_ABOUT_DECISIONS = re.compile(r"(?i)d[eé]cisi[oó]n(?:e?s)?\b|\badr\b|决[定策]")
_MOST_FIELDS = 12


def has_id(heading: Unit) -> bool:
    marker = fields.LEADING_ID.match(heading.title)
    return bool(marker and marker[1])


def _name(unit: Unit) -> str:
    """Its title or label, in whatever language."""
    if unit.kind in ("code", "row") or markdown.date_in(unit.title):
        return ""
    return unit.title.lower() or markdown.label(unit.lines[0])[0]


class Bounds:
    def __init__(self, units: list[Unit], content: str, dictated: Collection[Unit]) -> None:
        self._units = units
        ends = [n for n, line in enumerate(content.split("\n")) if line.startswith("<!-- end ")]
        self._under = _contents(units, sorted(ends + [unit.start for unit in dictated]))
        # A name that recurs is that of a field: titles differ from entry to entry.
        self._names = Counter(filter(None, map(_name, units)))
        self._siblings = Counter((u.parents, _name(u)) for u in units if u.title and _name(u))
        self._tables = _tables(units)

    def entries(self) -> Iterator[tuple[list[Unit], Unit]]:
        """Each possible entry's units, with the one that states it."""
        at = 0
        while at < len(self._units):
            own, head = self._entry_at(at)
            if own:
                yield own, head
            at += len(own) or 1

    def _entry_at(self, at: int) -> tuple[list[Unit], Unit]:
        unit = self._units[at]
        if unit.title:
            if sections := self._side_by_side(at):
                chosen = next((s for s in sections if fields.is_name(s, "decision")), unit)
                own = [u for section in sections for u in (section, *self._under.get(section, []))]
                head = next((u for u in self._under.get(chosen, []) if not u.title), None)
                return (own, head) if head else ([], unit)
            inside = self._under.get(unit, [])
            # Alone, a heading is a decision only if it states one; else it is an emptied topic.
            states = unit.level > 1 and (has_id(unit) or unit.title.count(" ") > 1)
            is_one = (inside or states) and self._is_one_decision(unit, inside)
            return [unit, *inside] if is_one else [], unit
        if self._tables.get(unit):
            return [unit], _as_item(unit, self._tables[unit])
        if unit.kind in ("row", "code") or unit.text.startswith(">"):
            return [], unit
        # "Why:" and "Rejected:" may stand beside an entry, not indented under it.
        end = at + 1
        while end < len(self._units) and _is_beside(self._units[end]):
            end += 1
        return self._units[at:end], unit

    def _side_by_side(self, at: int) -> list[Unit]:
        """Headings of one level that are the fields of one entry: Decision, Rationale and so on."""
        level = self._units[at].level
        sections: dict[str, Unit] = {}
        is_named = False
        while at < len(self._units) and len(sections) < _MOST_FIELDS:
            heading = self._units[at]
            name = _name(heading)
            if heading.level != level or not name or name in sections or has_id(heading):
                break
            inside = self._under.get(heading, [])
            # After Decision and Rationale, "Implementation details" is one more field.
            trails = is_named and len(sections) > 1 and name.count(" ") < 2
            may_be_field = trails or self._siblings[heading.parents, name] > 1
            is_field = may_be_field and not any(map(_states_reason, inside))
            if not is_field and not fields.is_name(heading):
                break
            is_named = is_named or fields.is_name(heading, "decision")
            sections[name] = heading
            at += 1 + len(inside)
        found = list(sections.values())
        is_repeated = all(self._siblings[unit.parents, _name(unit)] > 1 for unit in found)
        return found if len(found) > 1 and (is_named or is_repeated) else []

    def _is_one_decision(self, heading: Unit, inside: list[Unit]) -> bool:
        """As against a topic or a date, whose bullets, rows or subsections are each a decision."""
        if has_id(heading):
            return True
        own = [unit for unit in inside if unit.parents[-1] is heading]
        entries = {unit.parents[-1] for unit in inside if _states_reason(unit)}
        parts = [unit for unit in own if unit not in entries or fields.is_name(unit)]
        labels = [fields.label_of(unit) for unit in parts if self._tables.get(unit) != []]
        named = set(labels) - {""}
        if labels.count("decision") > 1 or labels.count("why") > 1:
            return False
        if heading.level == 1 and not heading.start:
            first = next((unit for unit in own if unit.title), heading)
            opens_with_entry = fields.is_name(first, "decision") and ":" not in heading.title
            is_log = opens_with_entry and _ABOUT_DECISIONS.search(heading.title)
            has_fields = len(named) > 1 and bool(named - {"status", "date"})
            return has_fields and not is_log and not any(map(has_id, own))
        if named - {"context", "options"}:
            return True
        if any(unit in self._tables for unit in own):
            return False
        # Under a date, subsections of the same names are topics rather than fields.
        names = {_name(unit) for unit in parts if not unit.title or _name(heading)}
        if sum(self._names[name] > 1 for name in names) > 1:
            return True
        return not any(unit.title for unit in own) and not _lists_decisions(heading, own)


def _lists_decisions(heading: Unit, own: list[Unit]) -> bool:
    """Whether its bullets stand by themselves, and are not the details of one thing."""
    items = [unit for unit in own if unit.kind == "item"]
    if not items or fields.LEADING_ID.match(heading.title):
        return False
    if all(markdown.label(heading.title)) and all(map(_name, items)):
        return False
    opens_with_field = own[0].kind == "text" and all(markdown.label(own[0].lines[0]))
    before = own[: own.index(items[0])]
    has_lead_in = bool(before) and before[-1].text.rstrip("*_").endswith((":", "："))
    is_topic = not _name(heading) or "decisions" in heading.title.lower()
    return is_topic or not (opens_with_field or has_lead_in)


def _states_reason(unit: Unit) -> bool:
    return unit.kind in ("item", "text") and fields.label_of(unit) in ("decision", "why")


def _is_beside(unit: Unit) -> bool:
    return not unit.title and unit.kind != "row" and fields.label_of(unit) not in ("", "decision")


def _tables(units: list[Unit]) -> dict[Unit, list[str]]:
    """The rows of tables that list decisions, each with its columns. Any other table is data."""
    found: dict[Unit, list[str]] = {}
    for header, *rows in markdown.tables(units):
        columns = markdown.cells(header)
        names = set(map(fields.name_of, columns))
        is_index = "status" in names and any(re.match(rf"\W*{fields.ID}", r.text) for r in rows)
        if (
            names & {"decision", "why", "rejected"}
            or is_index
            or _ABOUT_DECISIONS.search(header.text)
        ):
            found |= {header: []} | dict.fromkeys(rows, columns)
    return found


def _as_item(row: Unit, columns: list[str]) -> Unit:
    cells = zip(columns, markdown.cells(row), strict=False)
    pairs = [(name, fields.name_of(name), cell) for name, cell in cells if cell]
    title = " ".join(cell for _, field, cell in pairs if field in ("", "decision"))
    item = Unit("item", row.start, f"- {title}", row.parents)
    item.lines += [f"  {n}: {cell}" for n, field, cell in pairs if field not in ("", "decision")]
    return item


def _contents(units: list[Unit], ends: list[int]) -> dict[Unit, list[Unit]]:
    """What stands under each heading. An entry also ends at its end mark or at the next id."""
    under: dict[Unit, list[Unit]] = {}
    ids = {unit for unit in units if has_id(unit)}
    for unit in units:
        innermost = max((u.level for u in (*unit.parents, unit) if u in ids), default=0)
        for parent in unit.parents:
            nested = innermost > parent.level and parent in ids
            if bisect(ends, unit.start) == bisect(ends, parent.start) and not nested:
                under.setdefault(parent, []).append(unit)
    return under
