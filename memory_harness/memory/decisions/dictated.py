"""Reading back what `decide` wrote, by its form. Its words are never looked up in a word list."""

from __future__ import annotations

import re

from memory_harness.memory import markdown
from memory_harness.memory.markdown import Unit

_HEADING = re.compile(r"## (D-[0-9a-f]{6}): (.+) \(\d{4}-\d\d-\d\d\)")
_FIELD = re.compile(r"- (Why|Rejected|Constraint|Keywords): (.+)")
_NUMBER = r"(?i)# (?:(?:adr[- ]?)?\d+\W+)?"
_NAMES = {"Why": "why", "Rejected": "rejected", "Constraint": "constraints", "Keywords": "keywords"}

# The field and the words of each unit that holds given text. A title belongs to no field.
Given = dict[Unit, tuple[str, str]]


def end_mark(decision_id: str) -> str:
    """git's text merge folds the lines that two new entries end with, unless they differ."""
    return f"<!-- end {decision_id.replace(' ', '-')} -->"


def in_entries(units: list[Unit], content: str) -> Given:
    """The given text in the entries that `decide` appended to a file."""
    ended = set(re.findall(r"(?m)^<!-- end (\S+) -->", content))
    titles: Given = {}
    for unit in units:
        match = _HEADING.fullmatch(unit.lines[0]) if unit.title else None
        if match and match[1] in ended:
            titles[unit] = ("", match[2])
    under_titles = [unit for unit in units if unit.parents and unit.parents[-1] in titles]
    return titles | _fields_among(under_titles)


def in_record(units: list[Unit], head: Unit) -> Given:
    """The given text in a record, if `decide` wrote it. Its decision then repeats its title."""
    why = _section(units, "Context")
    options = _section(units, "Considered Options")
    chosen = _section(units, "Decision")
    if len(why) != 1 or len(chosen) != 1:
        return {}
    repeated = options[0].text.removeprefix("* ") if options else chosen[0].text
    for title in (repeated, markdown.unescaped(repeated), repeated.removeprefix("\\")):
        is_chosen = not options or chosen[0].text == f'Chosen option: "{title}".'
        if is_chosen and re.fullmatch(_NUMBER + re.escape(title), head.lines[0]):
            given = {unit: ("rejected", markdown.unescaped(unit.text[2:])) for unit in options[1:]}
            given[why[0]] = ("why", markdown.unescaped(why[0].text))
            given[chosen[0]] = ("decision", title)
            given |= dict.fromkeys([head, *options[:1]], ("", title))
            return given | _fields_among(_section(units, "Consequences"))
    return {}


def _section(units: list[Unit], name: str) -> list[Unit]:
    """What stands in a record under the heading that begins with that name."""
    in_sections = [unit for unit in units if len(unit.parents) > 1 and not unit.title]
    return [unit for unit in in_sections if unit.parents[-1].title.startswith(name)]


def _fields_among(units: list[Unit]) -> Given:
    given = {}
    for unit in units:
        if match := _FIELD.fullmatch(unit.text):
            given[unit] = (_NAMES[match[1]], match[2])
    return given
