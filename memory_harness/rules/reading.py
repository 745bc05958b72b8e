"""The rules in the text of a RULES.md. Each list item or paragraph is one."""

import difflib
import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import NamedTuple

from memory_harness.memory import markdown
from memory_harness.messages import rule_messages
from memory_harness.rules import bracket, triggers
from memory_harness.rules.bracket import Field
from memory_harness.rules.rule import ACTIONS, OPTIONS, Rule
from memory_harness.system import files
from memory_harness.text import redact

_DROPPED = re.compile(rf"(?m)^[ \t]*<!-- dropped ({bracket.ID}) -->")
_BULLET = re.compile(r"\s*(?:[-*+•]\s+|\d{1,4}(?:[.)]\s+|、))(?:\[.\]\s+)?")
_TRIGGER = rf"(?:{'|'.join(OPTIONS)}):"
_MISPLACED = re.compile(
    rf"(?i)\[{_TRIGGER}|\b{_TRIGGER}.{{1,300}}\bthen: ?(?:{'|'.join(ACTIONS)})\b"
    r"|--(?:command|tool|edit|commit) .{1,300}--then "
)
_LONGEST_WITH_SEVERAL = 1_000  # Characters of a line that is searched for a second bracket.


class Contents(NamedTuple):
    rules: list[Rule]
    dropped: list[str]  # The ids that the file marks as dropped.
    problems: list[str]


class _Entry:
    """The lines of one rule."""

    def __init__(self, start: int) -> None:
        self.start = start
        self.end = start
        self.words: list[str] = []
        self.fields: list[Field] = []

    def extend(self, end: int, words: str, fields: list[Field]) -> None:
        self.end = end
        self.words.append(words)
        self.fields += fields

    @property
    def text(self) -> str:
        return " ".join(" ".join(self.words).split())

    @property
    def written_id(self) -> str:
        return next((field.value for field in self.fields if field.label == "id"), "")


def same_words(text: str) -> str:
    """A key that two typings of one sentence share."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split()).rstrip(".。")


def id_of_words(text: str) -> str:
    """The id of words that were given none. It is the same before and after masking."""
    return f"R-{files.digest(same_words(redact.redact(text)))[:6]}"


def id_of(rule: Rule) -> str:
    """The id that a rule has if none is written."""
    return id_of_words(f"{rule.text} {rule.triggers} {rule.action}" if rule.triggers else rule.text)


def dropped_mark(rule_id: str) -> str:
    return f"<!-- dropped {rule_id} -->"


def _read(content: str, source: str) -> Iterator[tuple[_Entry, Rule, list[str]]]:
    first: dict[str, Rule] = {}
    for entry in _entries(content):
        rule, faults = _rule_of(entry, source)
        rule.id = entry.written_id or id_of(rule)
        # A line that was copied and then changed still has the id of the first.
        if not rule.is_like(first.setdefault(rule.id, rule)) and entry.written_id:
            rule.id = id_of(rule)
        yield entry, rule, faults


def in_text(content: str, source: str) -> Contents:
    rules: dict[str, Rule] = {}
    problems = []
    for entry, rule, faults in _read(content, source):
        place = f"{source}:{entry.start + 1}"
        problems += [rule_messages.unreadable_trigger(place, fault) for fault in faults]
        rules.setdefault(rule.id, rule)
    return Contents(list(rules.values()), _DROPPED.findall(content), problems)


def with_lines(content: str) -> Iterator[tuple[Rule, range]]:
    """Each rule and its lines, counted from 0."""
    for entry, rule, _ in _read(content, ""):
        yield rule, range(entry.start, entry.end)


def without(content: str, ids: Collection[str]) -> str:
    """The content without the lines of those rules."""
    return replaced(content, dict.fromkeys(ids, ""))


def replaced(content: str, new_lines: dict[str, str]) -> str:
    """The content with a line in place of each of these rules, or with nothing if it is empty."""
    if not new_lines:
        return content
    lines = content.split("\n")
    for entry, rule, _ in reversed(list(_read(content, ""))):
        own_lines = slice(entry.start, entry.end)
        if rule.id in new_lines:
            lines[own_lines] = filter(None, [new_lines[rule.id]])
        elif entry.written_id in new_lines:  # Or this copy would inherit the id that goes.
            lines[own_lines] = [
                line.replace(entry.written_id, rule.id) for line in lines[own_lines]
            ]
    return "\n".join(lines)


def _entries(content: str) -> Iterator[_Entry]:
    """An item's sub-items belong to it. But one with a bracket is a rule, as are those after it."""
    for unit in markdown.parse(content):
        if unit.kind not in ("item", "text"):
            continue
        entry = _Entry(unit.start)
        entry_depth = -1
        for start, end, line in _parts(unit):
            words, fields = _split(line)
            written = unit.lines[start - unit.start].expandtabs(4)
            depth = len(written) - len(written.lstrip())
            if words and entry.words and (fields or depth <= entry_depth):
                yield entry
                entry = _Entry(start)
            if not entry.words:
                entry_depth = depth
            entry.extend(end, words, fields)
        if entry.text:
            yield entry


def _parts(unit: markdown.Unit) -> Iterator[tuple[int, int, str]]:
    """The unit's lines, joined where they are only wrapped, each with its start and end."""
    start = unit.start
    joined = ""
    for number, line in enumerate(unit.lines, unit.start):
        bullet = _BULLET.match(line)
        if joined and (bullet or joined.endswith("]")):
            yield start, number, joined
            start = number
            joined = ""
        joined = f"{joined} {markdown.after(bullet, line).strip()}".strip()
    yield start, unit.end, joined


def _split(line: str) -> tuple[str, list[Field]]:
    """A bracket that has nothing of ours in it, such as [see: the wiki], is part of the words."""
    words, fields = bracket.split(bracket.moved_to_the_end(line))
    labels = [field.label for field in fields]
    if "id" in labels:
        return words, fields
    if not any(map(_label_meant, labels)):
        return line, []
    words, earlier = _split(words) if len(line) < _LONGEST_WITH_SEVERAL else (words, [])
    return words, earlier + fields


def _label_meant(label: str) -> str:
    if label in bracket.LABELS:
        return label
    return "".join(difflib.get_close_matches(label, bracket.LABELS, n=1, cutoff=0.8))


def _rule_of(entry: _Entry, source: str) -> tuple[Rule, list[str]]:
    """The rule with those of its triggers that can be used, and what is wrong with the others."""
    rule = Rule()
    rule.text = entry.text
    rule.source = source
    faults = []
    last_label = ""
    for label, value in entry.fields:
        if not label and last_label in OPTIONS:
            label = last_label  # As in command: `docker`, `podman`.
        last_label = label
        if label == "date":
            rule.date = value
        elif label == "why":
            rule.why = value
        elif label == "then" and value.lower() in ACTIONS:
            rule.then = value.lower()
        elif label == "then":
            faults.append(rule_messages.unknown_action(value))
        elif label in OPTIONS:
            value = value.replace("\N{NO-BREAK SPACE}", " ")
            if fault := triggers.problem(label, value):
                faults.append(fault)
            else:
                rule.values(label).append(triggers.tidied(label, value))
        elif not label and rule.why:
            rule.why += f"; {value}"
        elif label != "id":
            faults.append(rule_messages.unknown_label(label or value, bracket.LABELS))
    if rule.then and not (rule.triggers or faults):
        faults.append(rule_messages.ACTION_WITHOUT_TRIGGER)
    if not entry.fields and _MISPLACED.search(bracket.without_code(rule.text)):
        faults.append(rule_messages.NEEDS_SQUARE_BRACKETS)
    return rule, faults
