"""Where each decision in a file begins and ends, as its headings and nesting show."""

from __future__ import annotations

import re
from bisect import bisect
from collections import Counter
from collections.abc import Collection, Iterator

from memory_harness.memory import markdown
from memory_harness.memory.decisions import fields
from memory_harness.memory.markdown import Unit

_ABOUT_DECISIONS = re.compile(r"(?i)d[eé]cisi[oó]n(?:e?s)?\b|\badr\b|决[定策]")
_MOST_FIELDS = 12
_END = "<!-- end "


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
        self._dictated = dictated
        self._ends = [n for n, line in enumerate(content.split("\n")) if line.startswith(_END)]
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
        """The entry that begins there, and its head. It has no units if none begins there."""
        unit = self._units[at]
        if unit.title:
            if own := self._side_by_side(at):
                chosen = next((u for u in own if fields.is_name(u, "decision")), unit)
                head = next((u for u in own if chosen in u.parents and not u.title), None)
                if head is None:
                    return [], unit
                return own, head
            inside = self._inside(at)
            # Alone, a heading is a decision only if it states one; else it is an emptied topic.
            states = unit.level > 1 and (has_id(unit) or unit.title.count(" ") > 1)
            if (inside or states) and self._is_one_decision(unit, inside):
                return [unit, *inside], unit
            return [], unit
        if self._tables.get(unit):
            return [unit], _as_item(unit, self._tables[unit])
        if unit.kind in ("row", "code") or unit.text.startswith(">"):
            return [], unit
        # "Why:" and "Rejected:" may stand beside an entry, not indented under it.
        end = at + 1
        while end < len(self._units) and _is_beside(self._units[end]):
            end += 1
        return self._units[at:end], unit

    def _inside(self, at: int) -> list[Unit]:
        """What stands under a heading. An entry also ends at its end mark or at the next id."""
        heading = self._units[at]
        end = at + 1
        while end < len(self._units) and heading in self._units[end].parents:
            unit = self._units[end]
            is_next = has_id(unit) and (has_id(heading) or unit in self._dictated)
            is_past_end_mark = bisect(self._ends, unit.start) != bisect(self._ends, heading.start)
            if is_next or is_past_end_mark:
                break
            end += 1
        return self._units[at + 1 : end]

    def _side_by_side(self, start: int) -> list[Unit]:
        """An entry whose fields are headings of one level: Decision, Rationale and so on."""
        recurs: dict[str, bool] = {}
        is_named = False
        at = start
        while at < len(self._units) and self._units[at].level == self._units[start].level:
            heading = self._units[at]
            inside = self._inside(at)
            name = _name(heading)
            if not name or name in recurs or has_id(heading) or len(recurs) == _MOST_FIELDS:
                break
            is_repeated = self._siblings[heading.parents, name] > 1
            # After Decision and Rationale, "Implementation details" is one more field.
            trails = is_named and len(recurs) > 1 and name.count(" ") < 2
            is_field = (trails or is_repeated) and not any(map(_states_reason, inside))
            if not is_field and not fields.is_name(heading):
                break
            is_named = is_named or fields.is_name(heading, "decision")
            recurs[name] = is_repeated
            at += 1 + len(inside)
        is_entry = len(recurs) > 1 and (is_named or all(recurs.values()))
        return self._units[start:at] if is_entry else []

    def _is_one_decision(self, heading: Unit, inside: list[Unit]) -> bool:
        """Otherwise it is a topic or a date, whose bullets, rows or subsections are decisions."""
        if has_id(heading):
            return True
        own = [unit for unit in inside if unit.parents[-1] is heading]
        entries = {unit.parents[-1] for unit in inside if _states_reason(unit)}
        parts = [unit for unit in own if unit not in entries or fields.is_name(unit)]
        labels = [fields.label_of(unit) for unit in parts if not self._is_table_header(unit)]
        named = set(labels) - {""}
        if labels.count("decision") > 1 or labels.count("why") > 1:
            return False
        if heading.level == 1 and not heading.start:
            return _is_file_of_one_decision(heading, own, named)
        has_only_fields = bool(own) and all(map(fields.is_name, own))
        if has_only_fields or named - {"context", "options"}:
            return True
        if any(unit in self._tables for unit in own):
            return False
        # Under a date, subsections of the same names are topics rather than fields.
        names = {_name(unit) for unit in parts if not unit.title or _name(heading)}
        if sum(self._names[name] > 1 for name in names) > 1:
            return True
        return not any(unit.title for unit in own) and not _lists_decisions(heading, own)

    def _is_table_header(self, unit: Unit) -> bool:
        return unit in self._tables and not self._tables[unit]


def _is_file_of_one_decision(title: Unit, own: list[Unit], named: set[str]) -> bool:
    """`named` holds the fields that stand directly under the file's title."""
    first = next((unit for unit in own if unit.title), title)
    opens_with_entry = fields.is_name(first, "decision") and ":" not in title.title
    is_log = opens_with_entry and _ABOUT_DECISIONS.search(title.title)
    has_fields = len(named) > 1 and bool(named - {"status", "date"})
    return has_fields and not is_log and not any(map(has_id, own))


def _lists_decisions(heading: Unit, own: list[Unit]) -> bool:
    """Whether its bullets stand by themselves, and are not the details of one thing."""
    items = [unit for unit in own if unit.kind == "item"]
    if not items or fields.LEADING_ID.match(heading.title):
        return False
    if markdown.has_label_and_value(heading.title) and all(map(_name, items)):
        return False
    opens_with_field = own[0].kind == "text" and markdown.has_label_and_value(own[0].lines[0])
    before = own[: own.index(items[0])]
    has_lead_in = bool(before) and before[-1].text.rstrip("*_").endswith((":", "："))
    is_topic = not _name(heading) or "decisions" in heading.title.lower()
    return is_topic or not (opens_with_field or has_lead_in)


def _states_reason(unit: Unit) -> bool:
    return unit.kind in ("item", "text") and fields.label_of(unit) in ("decision", "why")


def _is_beside(unit: Unit) -> bool:
    return not unit.title and unit.kind != "row" and fields.label_of(unit) not in ("", "decision")


def _tables(units: list[Unit]) -> dict[Unit, list[str]]:
    """The rows of the tables that list decisions, each with its columns. A header has none.

    Any other table is data.
    """
    found: dict[Unit, list[str]] = {}
    for header, *rows in markdown.tables(units):
        columns = markdown.cells(header)
        names = set(map(fields.name_of, columns))
        is_index = "status" in names and any(re.match(rf"\W*{fields.ID}", r.text) for r in rows)
        has_fields = bool(names & {"decision", "why", "rejected"})
        if has_fields or is_index or _ABOUT_DECISIONS.search(header.text):
            found[header] = []
            found |= dict.fromkeys(rows, columns)
    return found


def _as_item(row: Unit, columns: list[str]) -> Unit:
    """The row as a bullet, with a labelled line for each of its fields."""
    title = []
    labelled = []
    for column, cell in zip(columns, markdown.cells(row), strict=False):
        if not cell:
            continue
        if fields.name_of(column) in ("", "decision"):
            title.append(cell)
        else:
            labelled.append(f"  {column}: {cell}")
    item = Unit("item", row.start, f"- {' '.join(title)}", row.parents)
    item.lines += labelled
    return item
