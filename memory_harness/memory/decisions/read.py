"""What each decision in a file says, and whether it is in force."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import pairwise

from memory_harness.memory import markdown
from memory_harness.memory.decisions import dictated, fields, statuses
from memory_harness.memory.decisions.bounds import Bounds, has_id
from memory_harness.memory.decisions.cache import Entry, by_date, key
from memory_harness.memory.decisions.fields import ID
from memory_harness.memory.markdown import Unit
from memory_harness.system import files

DIGEST = "> Digest: "
_SHORT = 60
_LATER_MARKS = re.compile(rf" \(superseded by {ID}\)|\n- Superseded by: {ID}", re.I)
_STRUCK = re.compile(
    rf"(?<![a-z] )superseded by:? \W?{ID}|^(?>\W*?~~)(?:.*\w)?+(?>[^\w\n]*?~~)\W*$", re.I
)
_TITLE_MARK = re.compile(
    r"^[\W\d]{0,14}?[(\[]([^)\]]{1,30})[)\]]|[(\[]([^)\]]{1,30})[)\]]\W{0,2}$"
    r"|(?:\*|\s[-–—] )(\w{1,20})\**$"
)
_NONE = re.compile(r"[\W_]*+(?:(?:none|null|n/?a|no|nothing|无)(?![a-z])|$)", re.I)


class Decision(Entry):
    def __init__(self, path: str, units: list[Unit], head: Unit, given: dictated.Given) -> None:
        """`head` is one of the units, or stands for a table's row."""
        super().__init__(path, {})
        self.units = units
        self.head = head
        self.start = units[0].start
        self.end = units[-1].end
        self.text = "\n".join(unit.text for unit in units)
        typed = [unit for unit in units if unit not in given] if head in units else [head]
        self._parts = fields.read(typed, head)
        # A short first line may be a status, under a label that is not known or under none.
        unknown = [(u, words) for u, words in self._parts.get("", []) if u is not head and words]
        self.opening = {unit: words for unit, words in unknown[:1] if len(words) <= _SHORT}
        for unit in filter(given.get, units):
            name, words = given[unit]
            self._parts.setdefault(name, []).append((unit, words))
        self._parts["status"] = statuses.in_tables(typed, self._parts.get("status", []))
        self.stated = [(u, words) for u, words in self._parts["status"] if self._speaks_for_all(u)]
        for name, found in self._parts.items():
            if found and name not in ("", "context"):
                self.fields[name] = [words for _, words in found]
        self._name_and_date()
        self.title = given[head][1] if given else self.title
        self.pinned = self.field("pinned").lower().startswith(("y", "true"))
        self.status = self._status(is_dictated=bool(given))
        self.fields["rejected"] = self.fields.get("rejected", []) + self._options_that_lost()
        self.rejected = fields.option_names(self.fields["rejected"])

    def _name_and_date(self) -> None:
        head = self.head
        name = head.title or _LATER_MARKS.sub("", head.body)
        marker = fields.LEADING_ID.match(name)
        self.title = " ".join(name[marker.end() if marker else 0 :].split())
        if not head.title:
            label, value = markdown.label(self.title)
            self.title = value if fields.name_of(label) == "decision" else self.title
            stated = fields.TITLE_END.split(self.title)[0].rstrip("-* ").replace("**", "")
            self.title = stated or self.title
        # An entry with no id of its own is known by its words, which no branch can clash over.
        self.id = (marker and marker[1]) or f"D-{files.digest(self.title)[:6]}"
        # The title may mention another date than the one that `decide` puts at its end.
        at_end = name[-12:] if name.endswith(")") else ""
        places = [self.field("date"), at_end, name[:12], *(u.title for u in (head, *head.parents))]
        self.date = next((date for place in places if (date := markdown.date_in(place))), "")
        self.title = self.title.removesuffix(f" ({self.date})")
        if head not in self.units:  # A row's other cells are fields, though its id covers them.
            cell = name[marker.end() if marker else 0 :].partition("\n")[0]
            self.title = cell.replace("**", "")

    def _status(self, *, is_dictated: bool) -> str:
        values = [words for _, words in self.stated]
        places = values
        hints = []
        if not is_dictated:
            places = [*values, self.head.title or self.text, self.title]
            hints = [parent.title for parent in self.head.parents]
            hints += ["".join(groups) for groups in _TITLE_MARK.findall(self.title)]
        if any(map(_STRUCK.search, places)) or not _NONE.match(self.field("superseded_by")):
            return "superseded"
        marked = ["", *filter(None, map(statuses.named, hints))][-1]
        status = statuses.stated(values) or marked
        if status == statuses.UNCLEAR and marked not in ("", "active"):
            return marked
        opening = {statuses.named(markdown.label(words)[1]) for words in self.opening.values()}
        if not status and opening - {"", "active"}:
            return statuses.UNCLEAR
        return "" if status == "active" else status

    def _options_that_lost(self) -> list[str]:
        """Of MADR's options, all but the chosen one, if it is plain which that is."""
        options = [option for option in self.fields.pop("options", []) if option]
        named = re.search(r"Chosen option\W*([^\"”,\n]*)", self.text)
        chosen = named[1].lower() if named else ""
        lost = [o for o in options if chosen[:20] not in o.lower() and o.lower()[:20] not in chosen]
        return lost if len(lost) < len(options) else []

    def _speaks_for_all(self, unit: Unit) -> bool:
        """In a subsection, a status may be that of one option."""
        inner = [p for p in unit.parents if p.start > self.head.start]
        is_part = bool(inner) and fields.label_of(inner[-1]) in ("", "options", "rejected")
        return not is_part and not unit.unchecked

    def units_of(self, name: str) -> list[Unit]:
        return [unit for unit, _ in self._parts.get(name, [])]

    def core(self, most: int) -> list[Unit]:
        """Its title and status and, field by field, as much more as fits in `most` characters."""
        if len(self.text) <= most or self.head not in self.units:
            return self.units
        kept = {self.head, *self.opening, *self.units_of("status"), *self.units_of("constraints")}
        for name in ("decision", "rejected", "why", "") if most else ():
            more = kept | set(self.units_of(name))
            kept = more if sum(len(unit.text) for unit in more) <= most else kept
        return [unit for unit in self.units if unit in kept]

    @property
    def identity(self) -> tuple[str, str]:
        """Equal for two copies of an entry. Ids and titles are not: people repeat those."""
        said = self.text if self.head in self.units else self.head.text
        for unit, words in self.stated:  # `--supersedes` changes the status in one copy.
            said = said.replace(unit.lines[0], unit.lines[0].replace(words, ""))
        return self.date, " ".join(_LATER_MARKS.sub("", said).split())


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
        found = [Decision(path, units, head, dictated.record(units, head))]
        found[0].id = found[0].id if day_of(path) else f"ADR-{record}"
    else:
        found = _entries(units, content, path)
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


def _entries(units: list[Unit], content: str, path: str) -> list[Decision]:
    given = dictated.entries(units, content)
    # Where someone has numbered the entries, a bare bullet is about them: a legend, or a note.
    numbered = any(has_id(unit) and unit not in given for unit in units)
    found = []
    for own, head in Bounds(units, content, given).entries():
        entry = Decision(path, own, head, given if head.title and head in given else {})
        has_lost = {"rejected", "options"} & set(map(fields.label_of, head.parents))
        if has_lost and not entry.status and not has_id(head):
            continue  # It is an option, and would pass for a decision in force.
        if own[0].kind in ("heading", "row") or _is_plainly_one(entry, numbered=numbered):
            found.append(entry)
    return _without_index(found)


def _without_index(found: list[Decision]) -> list[Decision]:
    """A row with the id of a section is no second decision, but may be where its status is."""
    sections = {key(entry.id): entry for entry in found if entry.head.title}
    rows = [entry for entry in found if entry.units[0].kind == "row" and key(entry.id) in sections]
    for row in rows:
        section = sections[key(row.id)]
        section.status = section.status or row.status
    return [entry for entry in found if entry not in rows]


def _is_plainly_one(entry: Decision, *, numbered: bool) -> bool:
    """Of a bullet or a paragraph."""
    head = entry.head
    if fields.label_of(head) in ("status", "date"):
        return False  # That of the file.
    dated = entry.date if head.kind == "item" else markdown.date_in(head.text[:14])
    if dated or entry.field("why") or entry.rejected or entry.field("constraints"):
        return True
    is_legend = statuses.named(markdown.label(head.lines[0])[0])
    return head.kind == "item" and not numbered and not is_legend


def replaced_by(found: list[Decision]) -> set[str]:
    """The keys of the ids that these say they supersede. A mere proposal supersedes nothing."""
    named: set[str] = set()
    for decision in (d for d in found if d.status in ("", "superseded")):
        linked = [s for s in decision.fields.get("status", []) if statuses.LINKED.match(s)]
        for value in decision.fields.get("supersedes", []) + linked:
            ids = re.findall(ID, value, re.I) + [f"ADR-{n}" for n in re.findall(r"\((\d+)-", value)]
            named.update(map(key, () if _NONE.match(value) else ids))
    return named


def prose_between(content: str, found: list[Decision]) -> str:
    """The file with its entries and any archive digest blanked out, line for line."""
    lines = ["" if line.startswith(DIGEST) else line for line in content.split("\n")]
    for decision in found:
        lines[decision.start : decision.end] = [""] * (decision.end - decision.start)
    return "\n".join(lines)
