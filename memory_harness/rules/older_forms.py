"""How rules stand in each kind of file other than RULES.md, and a text without one of them.

People lay these files out in many ways. So a cut is tried, and taken only if the text then reads
as it did before, less that rule.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memory_harness.errors import Fault
from memory_harness.memory import freeze_items, lessons, markdown
from memory_harness.memory.decisions import fields
from memory_harness.memory.decisions import read as decisions
from memory_harness.memory.decisions.facts import DecisionFacts
from memory_harness.memory.markdown import Unit
from memory_harness.memory.progress.outline import Group, Outline
from memory_harness.memory.progress.place import says_nothing
from memory_harness.project.file import File
from memory_harness.rules import reading
from memory_harness.rules.rule import DENY, Rule
from memory_harness.text import redact

_NOTHING = "None."
_BULLET = re.compile(r"\s*(?:[-*+•]\s+|\d{1,4}[.)]\s+)")
_INLINE_LABEL = re.compile(r"[ \t]*\**(?:Constraints?|约束)\**[:：]\**\s*\Z")
_ONLY_MARKUP = re.compile(rf"[\s*+•-]*(?:{markdown.VERBATIM.strip()})?\s*")


class Entry(NamedTuple):
    """A rule and its lines. Unless it `fills` them, it shares them with a label or other text."""

    words: str
    start: int
    end: int
    fills: bool = True
    date: str = ""
    why: str = ""
    frozen: tuple[str, ...] = ()  # The patterns that it is enforced on.

    @property
    def text(self) -> str:
        return " ".join(redact.redact(self.words).split())

    @property
    def id(self) -> str:
        return reading.id_of_words(self.text)

    def as_rule(self, source: str) -> Rule:
        return Rule().restore(
            {
                "id": self.id,
                "text": self.text,
                "why": self.why,
                "date": self.date,
                "source": source,
                "edits": list(self.frozen),
                "then": DENY if self.frozen else "",
            }
        )


class Form:
    """A file in which each list item is a rule."""

    def __init__(self, file: File) -> None:
        self.file = file

    def entries(self, content: str) -> list[Entry]:
        """Those in force."""
        return [_whole(unit) for unit in markdown.parse(content) if unit.kind == "item"]

    def every_entry(self, content: str) -> list[Entry]:
        """Also those that could come into force when another goes."""
        return self.entries(content)

    def frame(self, content: str) -> object:
        """What else the file says, as far as a cut could change how that is read."""
        return None

    def cuts(self, content: str, rule_id: str) -> Iterator[str]:
        """The content after each cut. The last has no entry with that id."""
        while found := self._with_id(content, rule_id):
            wanted = self._reading(content, rule_id)
            for shorter in _ways_to_cut(content, found[-1]):
                is_gone = len(self._with_id(shorter, rule_id)) < len(found)
                if is_gone and self._reading(shorter, rule_id) == wanted:
                    break
            else:
                raise Fault(
                    f"{rule_id} cannot be taken out of {self.file.name} without changing what "
                    f"else that says. Delete it there by hand, from line {found[-1].start + 1}."
                )
            content = shorter
            yield content

    def _with_id(self, content: str, rule_id: str) -> list[Entry]:
        return [entry for entry in self.every_entry(content) if entry.id == rule_id]

    def _reading(self, content: str, rule_id: str) -> object:
        others = {entry.id for entry in self.entries(content)} - {rule_id}
        return others, self.frame(content)


class Preferences(Form):
    def entries(self, content: str) -> list[Entry]:
        units = {unit.start + 1: unit for unit in markdown.parse(content)}
        found = []
        for line, body in lessons.bodies(content):
            unit = units[line]
            date = markdown.date_in(unit.body.removesuffix(body))
            found.append(Entry(lessons.without_keywords(body), unit.start, unit.end, date=date))
        return found


class FreezeList(Form):
    def __init__(self, file: File, root: str, *, is_enforced: bool) -> None:
        super().__init__(file)
        self._root = root
        self._is_enforced = is_enforced

    def entries(self, content: str) -> list[Entry]:
        found = []
        for unit in markdown.parse(content):
            items = freeze_items.in_text(redact.redact(unit.text), self._root)
            if unit.kind == "item" or items:
                frozen = tuple(pattern for pattern, _ in items if self._is_enforced)
                found.append(Entry(unit.body, unit.start, unit.end, frozen=frozen))
        return found


class Progress(Form):
    def entries(self, content: str) -> list[Entry]:
        return _constraints_in(Outline(content).live("constraints"))

    def every_entry(self, content: str) -> list[Entry]:
        groups = Outline(content).groups
        return _constraints_in([group for group in groups if group.role == "constraints"])

    def frame(self, content: str) -> object:
        outline = Outline(content)
        blockers = [group.text for group in outline.live("blockers")]
        return outline.goal(), outline.next_step()[0], blockers


class Decisions(Form):
    def __init__(self, file: File, replaced: list[str]) -> None:
        super().__init__(file)
        self._replaced = replaced

    def _decisions(self, content: str) -> list[decisions.Decision]:
        return decisions.parse(content, self.file.name, self._replaced, self.file.record)

    def entries(self, content: str) -> list[Entry]:
        in_force = [decision for decision in self._decisions(content) if not decision.status]
        return [entry for decision in in_force for entry in constraints_of(decision)]

    def frame(self, content: str) -> object:
        frames = []
        for decision in self._decisions(content):
            others = {name: decision.field(name) for name in decision.fields}
            others.pop("constraints", None)
            frames.append((decision.title, decision.status, decision.date, others))
        return frames


def constraints_of(decision: decisions.Decision | DecisionFacts) -> list[Entry]:
    why = decision.field("why")
    return [
        Entry(words, decision.start, decision.end, fills=False, date=decision.date, why=why)
        for words in decision.fields.get("constraints", ())
        if _says_something(words)
    ]


def _whole(unit: Unit) -> Entry:
    return Entry(unit.body, unit.start, unit.end)


def _says_something(words: str) -> bool:
    return not says_nothing(words)


def _constraints_in(groups: list[Group]) -> list[Entry]:
    found = []
    for group in groups:
        own = _beside_and_under_label(group)
        own += [_whole(unit) for unit in group.units[1:] if unit.kind in ("item", "text")]
        found += [entry._replace(date=markdown.date_in(group.key)) for entry in own]
    return [entry for entry in found if _says_something(entry.words)]


def _beside_and_under_label(group: Group) -> list[Entry]:
    """What follows "Constraints:" on its line, and each item that is indented under it."""
    head = group.head
    if head.title:
        return [Entry(group.inline, head.start, head.end, fills=False)]
    bullets = [at for at, line in enumerate(head.lines) if at and _BULLET.match(line)]
    indents = {at: len(head.lines[at]) - len(head.lines[at].lstrip()) for at in bullets}
    starts = [at for at in bullets if indents[at] <= indents[bullets[0]]]
    first_end, *ends = [*starts, len(head.lines)]
    beside = " ".join([group.inline, *head.lines[1:first_end]]).strip()
    found = [Entry(beside, head.start, head.start + first_end, fills=False)]
    for start, end in zip(starts, ends, strict=True):
        text = markdown.unescaped("\n".join(head.lines[start:end]))
        words = markdown.after(_BULLET.match(text), text)
        found.append(Entry(words, head.start + start, head.start + end))
    return found


def _ways_to_cut(content: str, entry: Entry) -> Iterator[str]:
    """The tidiest first. A "None." keeps a log's older entry from coming back into force."""
    lines = re.findall(r".*\n|.+", content)
    before = "".join(lines[: entry.start])
    own = "".join(lines[entry.start : entry.end])
    after = "".join(lines[entry.end :])
    if entry.fills:
        yield before + after
        bullet = _BULLET.match(own)
        yield f"{before}{bullet[0] if bullet else ''}{_NOTHING}\n{after}"
        return
    places = list(re.finditer(r"\s+".join(map(re.escape, entry.words.split())), own))
    for place in reversed(places):
        earlier, newline, opening = own[: place.start()].rpartition("\n")
        closing, line_end, later = own[place.end() :].partition("\n")
        above = before + earlier + newline
        below = line_end + later + after
        label, value = markdown.label(opening)
        is_bare_label = fields.name_of(label) == "constraints" and not value
        if _ONLY_MARKUP.fullmatch(closing) and (is_bare_label or _ONLY_MARKUP.fullmatch(opening)):
            yield above + later + after
        if _INLINE_LABEL.search(opening):
            yield above + _INLINE_LABEL.sub("", opening) + closing + below
        yield above + opening.rstrip() + closing + below
        yield above + opening + _NOTHING + closing + below
