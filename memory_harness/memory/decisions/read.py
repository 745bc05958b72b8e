"""What each decision in a file says, and whether it is in force."""

from __future__ import annotations

import re
from collections.abc import Iterable

from memory_harness.memory import markdown
from memory_harness.memory.decisions import dictated, facts, fields, statuses
from memory_harness.memory.decisions.bounds import Bounds, has_id
from memory_harness.memory.decisions.facts import id_key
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


class Decision:
    """One decision as it stands in its file. `facts.DecisionFacts` describes its attributes."""

    def __init__(self, path: str, units: list[Unit], head: Unit, given: dictated.Given) -> None:
        """`head` is one of the units, or stands for a table's row.

        `given` is all that `decide` wrote in the file, whether or not it wrote this decision.
        """
        self.path = path
        self.units = units
        self.head = head
        self.start = units[0].start
        self.end = units[-1].end
        self.text = "\n".join(unit.text for unit in units)
        self._is_row = head not in units
        # The title that `decide` was given is no topic for what someone types below its entry.
        self._topics = [parent.title for parent in head.parents if parent not in given]
        is_dictated = bool(head.title) and head in given
        if not is_dictated:
            given = {}
        typed = [head] if self._is_row else [unit for unit in units if unit not in given]
        self._parts = fields.values_in(typed, head)
        self.opening = self._short_opening()
        for unit in units:
            if unit in given:
                name, words = given[unit]
                self._parts.setdefault(name, []).append((unit, words))
        self._parts["status"] = statuses.in_tables(typed, self._parts.get("status", []))
        self.stated = [(u, words) for u, words in self._parts["status"] if self._speaks_for_all(u)]
        self.fields: dict[str, list[str]] = {}
        for name, values in self._parts.items():
            if values and name not in ("", "context"):
                self.fields[name] = [words for _, words in values]
        self.id, self.title, self.date = self._id_title_and_date()
        if is_dictated:
            _, self.title = given[head]
        self.pinned = self.field("pinned").lower().startswith(("y", "true"))
        self.status = self._status(is_dictated=is_dictated)
        self.fields["rejected"] = self.fields.get("rejected", []) + self._options_that_lost()
        self.fields.pop("options", None)
        self.rejected = fields.option_names(self.fields["rejected"])

    def field(self, name: str) -> str:
        return facts.field_text(self.fields, name)

    def summary(self) -> str:
        return facts.on_one_line(self.id, self.text)

    def _short_opening(self) -> dict[Unit, str]:
        """A short first line may be a status, under a label that is not known or under none."""
        for unit, words in self._parts.get("", []):
            if words and unit is not self.head:
                return {unit: words} if len(words) <= _SHORT else {}
        return {}

    def _id_title_and_date(self) -> tuple[str, str, str]:
        name = self.head.title or _LATER_MARKS.sub("", self.head.body)
        marker = fields.LEADING_ID.match(name)
        after_id = markdown.after(marker, name)
        title = " ".join(after_id.split())
        if not self.head.title:
            title = _title_of_block(title)
        # An entry with no id of its own is known by its words, which no branch can clash over.
        decision_id = marker[1] if marker and marker[1] else f"D-{files.digest(title)[:6]}"
        date = self._date(name)
        if self._is_row:  # Its other cells are fields, though its id covers them.
            return decision_id, after_id.partition("\n")[0].replace("**", ""), date
        return decision_id, title.removesuffix(f" ({date})"), date

    def _date(self, name: str) -> str:
        # The title may mention another date than the one that `decide` puts at its end.
        at_end = name[-12:] if name.endswith(")") else ""
        titles = [unit.title for unit in (self.head, *self.head.parents)]
        for place in (self.field("date"), at_end, name[:12], *titles):
            if date := markdown.date_in(place):
                return date
        return ""

    def _status(self, *, is_dictated: bool) -> str:
        values = [words for _, words in self.stated]
        places = values if is_dictated else [*values, self.head.title or self.text, self.title]
        if any(map(_STRUCK.search, places)) or not _NONE.match(self.field("superseded_by")):
            return "superseded"
        marked = "" if is_dictated else self._marked_status()
        status = statuses.stated(values) or marked
        if status == statuses.UNCLEAR and marked not in ("", "active"):
            return marked
        opening = {statuses.named(markdown.label(words)[1]) for words in self.opening.values()}
        if not status and opening - {"", "active"}:
            return statuses.UNCLEAR
        return "" if status == "active" else status

    def _marked_status(self) -> str:
        """The status that a mark in its title names, or else the nearest heading above it."""
        marks = ["".join(groups) for groups in _TITLE_MARK.findall(self.title)]
        for hint in reversed(self._topics + marks):
            if status := statuses.named(hint):
                return status
        return ""

    def _options_that_lost(self) -> list[str]:
        """Of MADR's options, all but the chosen one, if it is plain which that is."""
        options = [option for option in self.fields.get("options", []) if option]
        named = re.search(r"Chosen option\W*([^\"”,\n]*)", self.text)
        chosen = named[1].lower() if named else ""
        lost = [o for o in options if chosen[:20] not in o.lower() and o.lower()[:20] not in chosen]
        return lost if len(lost) < len(options) else []

    def _speaks_for_all(self, unit: Unit) -> bool:
        """In a subsection, a status may be that of one option."""
        inner = [p for p in unit.parents if p.start > self.head.start]
        is_part = bool(inner) and fields.label_of(inner[-1]) in ("", "options", "rejected")
        return not is_part and not unit.unchecked

    def _units_of(self, name: str) -> list[Unit]:
        return [unit for unit, _ in self._parts.get(name, [])]

    def core(self, most: int) -> list[Unit]:
        """Its title, status and constraints, and each further field that fits in `most`."""
        if len(self.text) <= most or self._is_row:
            return self.units
        kept = {self.head, *self.opening, *self._units_of("status"), *self._units_of("constraints")}
        for name in ("decision", "rejected", "why", ""):
            more = kept | set(self._units_of(name))
            if sum(len(unit.text) for unit in more) <= most:
                kept = more
        return [unit for unit in self.units if unit in kept]

    @property
    def identity(self) -> tuple[str, str]:
        """Equal for two copies of an entry. Ids and titles are not: people repeat those."""
        text = self.head.text if self._is_row else self.text
        for unit, words in self.stated:  # `--supersedes` changes the status in one copy.
            text = text.replace(unit.lines[0], unit.lines[0].replace(words, ""))
        return self.date, " ".join(_LATER_MARKS.sub("", text).split())


def _title_of_block(text: str) -> str:
    """A bullet or a paragraph states the decision, and may go on with its fields."""
    label, value = markdown.label(text)
    if fields.name_of(label) == "decision":
        text = value
    before_fields = fields.TITLE_END.split(text)[0].rstrip("-* ").replace("**", "")
    return before_fields or text


def parse(
    content: str, path: str, replaced: Iterable[str] = (), record: str = ""
) -> list[Decision]:
    """The file's decisions, oldest first as far as can be told. A numbered record is just one."""
    return parse_units(markdown.parse(content), content, path, replaced, record)


def parse_units(
    units: list[Unit], content: str, path: str, replaced: Iterable[str], record: str
) -> list[Decision]:
    """As `parse`, for a caller that has the units already."""
    if record and units:
        head = next((unit for unit in units if unit.title), units[0])
        decision = Decision(path, units, head, dictated.in_record(units, head))
        if not day_of(path):
            decision.id = f"ADR-{record}"
        found = [decision]
    else:
        found = _entries(units, content, path)
    if markdown.trend(decision.date for decision in found if decision.date) < 0:
        found.reverse()  # `decide` appends whichever way the file runs.
    # A later entry's word is enough, even where the old one was never marked.
    retired = replaced_by(found).union(replaced)
    for decision in found:
        if id_key(decision.id) in retired:
            decision.status = "superseded"
    return facts.by_date([found])


def day_of(path: str) -> str:
    """The day that a record's file is named by, if any. It is no id: a day may have several."""
    match = re.search(r"/(20\d\d-?[01]\d-?[0-3]\d)[^/]*$", path)
    return match[1] if match else ""


def _entries(units: list[Unit], content: str, path: str) -> list[Decision]:
    given = dictated.in_entries(units, content)
    # Where someone has numbered the entries, a bare bullet is about them: a legend, or a note.
    numbered = any(has_id(unit) and unit not in given for unit in units)
    found = []
    for own, head in Bounds(units, content, given).entries():
        entry = Decision(path, own, head, given)
        is_under_options = {"rejected", "options"} & set(map(fields.label_of, head.parents))
        if is_under_options and not entry.status and not has_id(head):
            continue  # It is an option, and would pass for a decision in force.
        if own[0].kind in ("heading", "row") or _is_plainly_one(entry, numbered=numbered):
            found.append(entry)
    return _without_index(found)


def _without_index(found: list[Decision]) -> list[Decision]:
    """A row with the id of a section is no second decision, but may be where its status is."""
    sections = {id_key(entry.id): entry for entry in found if entry.head.title}
    rows = [
        entry for entry in found if entry.units[0].kind == "row" and id_key(entry.id) in sections
    ]
    for row in rows:
        section = sections[id_key(row.id)]
        section.status = section.status or row.status
    return [entry for entry in found if entry not in rows]


def _is_plainly_one(entry: Decision, *, numbered: bool) -> bool:
    """Whether a bullet or a paragraph is a decision, and not just a remark."""
    head = entry.head
    if fields.label_of(head) in ("status", "date"):
        return False  # It gives the status or date of the whole file.
    dated = entry.date if head.kind == "item" else markdown.date_in(head.text[:14])
    if dated or entry.field("why") or entry.rejected or entry.field("constraints"):
        return True
    is_legend = statuses.named(markdown.label(head.lines[0])[0])
    return head.kind == "item" and not numbered and not is_legend


def replaced_by(found: list[Decision]) -> set[str]:
    """The keys of the ids that these say they supersede. A mere proposal supersedes nothing."""
    named: set[str] = set()
    for decision in found:
        if decision.status not in ("", "superseded"):
            continue
        linked = [s for s in decision.fields.get("status", []) if statuses.LINKED.match(s)]
        for value in decision.fields.get("supersedes", []) + linked:
            if _NONE.match(value):
                continue
            named.update(map(id_key, re.findall(ID, value, re.I)))
            # A link to a record's file names it too: [the old way](0007-old-way.md).
            named.update(id_key(f"ADR-{number}") for number in re.findall(r"\((\d+)-", value))
    return named


def prose_between(content: str, found: list[Decision]) -> str:
    """The file with its entries and any archive digest blanked out, line for line."""
    lines = ["" if line.startswith(DIGEST) else line for line in content.split("\n")]
    for decision in found:
        for number in range(decision.start, decision.end):
            lines[number] = ""
    return "\n".join(lines)
