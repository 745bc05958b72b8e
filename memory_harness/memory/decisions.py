"""Where each decision in a file begins and ends, and whether it is in force."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterable
from itertools import pairwise

from memory_harness.memory import fields, markdown
from memory_harness.memory.decided import Entry, by_date, key
from memory_harness.memory.markdown import Unit
from memory_harness.system import files

DIGEST = "> Digest: "
_ID = r"(?:(?:ADR|DEC|DR)[- ]?|D-|D(?=\d+(?:[:.)]|\s[-–—]|$)))(?:[0-9a-f]{6}|\d{1,8})\b"
_LEADING_ID = re.compile(
    rf"[\W_]{{0,4}}({_ID})[*\])]*(?:\s*[:：|–—]+|\s+-+\s|[.-]+)?\s*|(\d{{1,4}})[.)]\s+", re.I
)
_LATER_MARKS = re.compile(rf" \(superseded by {_ID}\)|\n- Superseded by: {_ID}", re.I)
_STRUCK = re.compile(
    rf"(?<![a-z] )superseded by:? \W?{_ID}|^(?>\W*?~~)(?:.*\w)?+(?>[^\w\n]*?~~)\W*$", re.I
)
_TITLE_MARK = re.compile(
    r"^[\W\d]{0,14}?[(\[]([^)\]]{1,30})[)\]]|[(\[]([^)\]]{1,30})[)\]]\W{0,2}$"
    r"|(?:\*|\s[-–—] )(\w{1,20})\**$"
)
_LINKED = re.compile(r"\W*+(?:accepted\W++)?supersedes", re.I)
_NONE = re.compile(r"[\W_]*+(?:(?:none|null|n/?a|no|nothing|无)(?![a-z])|$)", re.I)


class Decision(Entry):
    def __init__(self, path: str, units: list[Unit], head: Unit, own_id: str = "") -> None:
        """`head` is one of the units, or stands for a table's row."""
        super().__init__(path, {})
        self.units, self.head = units, head
        self.start, self.end = units[0].start, units[-1].end
        self.text = "\n".join(unit.text for unit in units)
        self._parts = fields.read(units if head in units else [head], head)
        self.fields = {n: [said for _, said in found] for n, found in self._parts.items() if n}
        self.fields = {n: values for n, values in self.fields.items() if n != "context"}
        name = head.title or _LATER_MARKS.sub("", head.body)
        marker = _LEADING_ID.match(name)
        self.title = " ".join(name[marker.end() if marker else 0 :].split())
        if not head.title:
            label, value = markdown.label(self.title)
            self.title = value if fields.name_of(label) == "decision" else self.title
            stated = fields.TITLE_END.split(self.title)[0].rstrip("-* ").replace("**", "")
            self.title = stated or self.title
        # An entry with no id of its own is known by its words, which no branch can clash over.
        self.id = own_id or (marker and marker[1]) or f"D-{files.digest(self.title)[:6]}"
        # The title may mention another date than the one that `decide` puts at its end.
        places = [name[-12:] * name.endswith(")"), self.field("date"), name[:12], head.title]
        places += [parent.title for parent in head.parents]
        self.date = next((date for place in places if (date := markdown.date_in(place))), "")
        self.title = self.title.removesuffix(f" ({self.date})")
        self.title = self.title if head in units else self.title.partition(" Status: ")[0]
        self.pinned = self.field("pinned").lower().startswith(("y", "true"))
        said = self._parts.get("status", [])
        self.stated = [
            (u, words) for u, words in said if self._speaks_for_all(u) and not u.unchecked
        ]
        self.status = self._status()
        # Of MADR's options, all but the chosen one have lost.
        options = self.fields.pop("options", []) * ("Chosen option" in self.text)
        chosen = "".join(re.findall(r"Chosen option\W*([^\"”,\n]*)", self.text)[:1]).lower()
        lost = [o for o in options if chosen[:20] not in o.lower() and o.lower()[:20] not in chosen]
        plain = len(lost) < len([option for option in options if option])
        self.fields["rejected"] = self.fields.get("rejected", []) + lost * plain
        self.rejected = fields.option_names(self.fields["rejected"])

    def _status(self) -> str:
        marks = ["".join(groups) for groups in _TITLE_MARK.findall(self.title)]
        stated = [words for _, words in self.stated]
        sections = [parent.title for parent in self.head.parents]
        known = list(filter(None, map(fields.status_in, [*sections, *marks, *stated])))
        struck = _STRUCK.search(self.head.title or self.text) or _STRUCK.search(self.title)
        if struck or "superseded" in known[-1:] or not _NONE.match(self.field("superseded_by")):
            return "superseded"
        return "".join(known[-1:]).replace("active", "")

    def _speaks_for_all(self, unit: Unit) -> bool:
        """In a subsection, a status may be that of one option."""
        inner = [p for p in unit.parents if p.start > self.head.start]
        return not inner or (
            bool(fields.label_of(inner[-1]))
            and fields.label_of(inner[-1]) not in ("options", "rejected")
        )

    def units_of(self, name: str) -> list[Unit]:
        return [unit for unit, _ in self._parts.get(name, [])]

    def core(self, most: int) -> list[Unit]:
        """Its title and status and, field by field, as much more as fits in `most` characters."""
        if len(self.text) <= most or self.head not in self.units:
            return self.units
        kept = {self.head, *self.units_of("status"), *self.units_of("constraints")}
        for name in ("decision", "rejected", "why", "") if most else ():
            more = kept | set(self.units_of(name))
            kept = more if sum(len(unit.text) for unit in more) <= most else kept
        return [unit for unit in self.units if unit in kept]

    @property
    def identity(self) -> tuple[str, str]:
        """Equal for two copies of an entry. Ids and titles are not: people repeat those."""
        said = self.text if self.head in self.units else self.head.text
        return self.date, " ".join(_LATER_MARKS.sub("", said).split())


def _has_id(heading: Unit) -> bool:
    marker = heading.title and _LEADING_ID.match(heading.title)
    return bool(marker and marker[1])


def _is_one_decision(heading: Unit, inside: list[Unit]) -> bool:
    """As against a topic or a date, whose bullets or subsections are each a decision."""
    own = [unit for unit in inside if unit.parents[-1] is heading]
    stating = (u for u in inside if not u.title and fields.label_of(u) in ("decision", "why"))
    entries = {unit.parents[-1] for unit in stating}
    labels = [fields.label_of(unit) for unit in own if unit not in entries or _is_field(unit)]
    named = set(labels) - {""}
    if _has_id(heading):
        return True
    if labels.count("decision") > 1 or labels.count("why") > 1:
        return False
    if heading.level == 1 and not heading.start:
        return len(named - {"status", "date"}) > 0 < len(named) - 1 and not any(map(_has_id, own))
    listed = any(unit.kind == "item" for unit in own) and not _LEADING_ID.match(heading.title)
    divided = any(unit.title or (unit.kind == "row" and _columns(unit)) for unit in own)
    return bool(named - {"context", "options"}) or not (divided or listed)


def _is_field(heading: Unit) -> bool:
    """MADR's "Decision outcome" holds a label of its own, and is a field all the same."""
    return fields.label_of(heading) in ("decision", "options", "rejected")


def _cells(row: Unit) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", row.lines[0].strip()[1:])]


def _columns(header: Unit) -> list[str]:
    """Those of a table that says that it lists decisions. Any other is data."""
    names = _cells(header)
    known = {*map(fields.name_of, names)} & {"decision", "why", "rejected"}
    return names if known or re.search(r"(?i)decisions?\b|\badr\b|决[定策]", header.text) else []


def _as_item(row: Unit, columns: list[str]) -> Unit:
    pairs = [(n, fields.name_of(n), c) for n, c in zip(columns, _cells(row), strict=False) if c]
    title = " ".join(cell for _, field, cell in pairs if field in ("", "decision"))
    item = Unit("item", row.start, f"- {title}", row.parents)
    item.lines += [f"  {n}: {cell}" for n, field, cell in pairs if field not in ("", "decision")]
    return item


def _contents(units: list[Unit], ends: list[int]) -> dict[Unit, list[Unit]]:
    """What stands under each heading. An entry also ends at its end mark or at the next id."""
    under: dict[Unit, list[Unit]] = {}
    ids = {unit for unit in units if _has_id(unit)}
    for unit in units:
        innermost = max((u.level for u in (*unit.parents, unit) if u in ids), default=0)
        for parent in unit.parents:
            nested = innermost > parent.level and parent in ids
            if bisect(ends, unit.start) == bisect(ends, parent.start) and not nested:
                under.setdefault(parent, []).append(unit)
    return under


def parse(
    content: str, path: str, replaced: Iterable[str] = (), record: str = ""
) -> list[Decision]:
    """The file's decisions, oldest first as far as can be told. A numbered record is just one."""
    return among(markdown.parse(content), content, path, replaced, record)


def among(
    units: list[Unit], content: str, path: str, replaced: Iterable[str], record: str
) -> list[Decision]:
    if record and units:
        head = next((unit for unit in units if unit.title), units[0])
        found = [Decision(path, units, head, "" if day_of(path) else f"ADR-{record}")]
    else:
        ends = [n for n, line in enumerate(content.split("\n")) if line.startswith("<!-- end ")]
        found = _entries(units, _contents(units, ends), ends, path)
    dates = [decision.date for decision in found if decision.date]
    if sum((a < b) - (a > b) for a, b in pairwise(dates)) < 0:
        found.reverse()  # `decide` appends whichever way the file runs.
    # A later entry's word is enough, even where the old one was never marked.
    retired = replaced_by(found).union(replaced)
    for decision in found:
        decision.status = "superseded" if key(decision.id) in retired else decision.status
    return by_date([found])


def day_of(path: str) -> str:
    """Of a record that is named by its day, which is no id: a day may have several."""
    return "".join(re.findall(r"/(20\d\d-?[01]\d-?[0-3]\d)[^/]*$", path))


def _entries(
    units: list[Unit], under: dict[Unit, list[Unit]], ends: list[int], path: str
) -> list[Decision]:
    found: list[Decision] = []
    columns: list[str] | None = None
    # Where someone has numbered the entries, a bare bullet is about them: a legend, or a note.
    numbered = not ends and any(map(_has_id, units))
    at = 0
    while at < len(units):
        unit, at = units[at], at + 1
        joined = unit.kind == "row" and at > 1 and units[at - 2].end == unit.start
        columns = columns if joined else None
        header = columns is None
        if unit.kind == "heading":
            inside = under.get(unit, [])
            # Alone, a heading is a decision only if it states one; else it is an emptied topic.
            states = unit.level > 1 and (_has_id(unit) or unit.title.count(" ") > 1)
            if (inside or states) and _is_one_decision(unit, inside):
                found.append(Decision(path, [unit, *inside], unit))
                at += len(inside)
        elif unit.kind == "row":
            columns = _columns(unit) if header else columns
            if columns and not header and unit.lines[0].strip("|-: "):
                found.append(Decision(path, [unit], _as_item(unit, columns)))
        elif unit.kind != "code" and not unit.text.startswith(">"):
            first = at - 1
            # "Why:" and "Rejected:" may stand beside an entry, not indented under it.
            while at < len(units) and not units[at].title and units[at].kind != "row":
                if fields.label_of(units[at]) in ("", "decision"):
                    break
                at += 1
            entry = Decision(path, units[first:at], unit)
            dated = entry.date if unit.kind == "item" else markdown.date_in(unit.text[:14])
            plain = dated or entry.field("why") or entry.rejected or entry.field("constraints")
            about_file = fields.label_of(unit) in ("status", "date")
            bullet = unit.kind == "item" and not (numbered or _is_legend(unit))
            found += [entry] * bool((plain or bullet) and not about_file)
    return found


def _is_legend(item: Unit) -> bool:
    return bool(fields.status_in(markdown.label(item.lines[0])[0]))


def replaced_by(found: list[Decision]) -> set[str]:
    """The keys of the ids that these say they supersede. A mere proposal supersedes nothing."""
    named: set[str] = set()
    for decision in (d for d in found if d.status in ("", "superseded")):
        linked = [s for s in decision.fields.get("status", []) if _LINKED.match(s)]
        for value in decision.fields.get("supersedes", []) + linked:
            ids = re.findall(_ID, value, re.I) + [
                f"ADR-{n}" for n in re.findall(r"\((\d+)-", value)
            ]
            named.update(map(key, () if _NONE.match(value) else ids))
    return named


def prose_between(content: str, found: list[Decision]) -> str:
    """The file with its entries and any archive digest blanked out, line for line."""
    lines = ["" if line.startswith(DIGEST) else line for line in content.split("\n")]
    for decision in found:
        lines[decision.start : decision.end] = [""] * (decision.end - decision.start)
    return "\n".join(lines)
