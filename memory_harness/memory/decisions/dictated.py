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


def entries(units: list[Unit], content: str) -> Given:
    """Of those that `decide` appended to a file."""
    ended = set(re.findall(r"(?m)^<!-- end (\S+) -->", content))
    matches = {unit: _HEADING.fullmatch(unit.lines[0]) for unit in units if unit.title}
    titles = {
        unit: ("", found[2]) for unit, found in matches.items() if found and found[1] in ended
    }
    return titles | _listed([u for u in units if u.parents and u.parents[-1] in titles])


def record(units: list[Unit], head: Unit) -> Given:
    """Of a record that `decide` wrote, whose decision is its title once more."""
    why, options, chosen, more = (
        [u for u in units if u.parents[1:] and not u.title and u.parents[-1].title.startswith(name)]
        for name in ("Context", "Considered Options", "Decision", "Consequences")
    )
    if len(why) != 1 or len(chosen) != 1:
        return {}
    again = options[0].text.removeprefix("* ") if options else chosen[0].text
    for title in (again, markdown.unescaped(again), again.removeprefix("\\")):
        is_chosen = not options or chosen[0].text == f'Chosen option: "{title}".'
        if is_chosen and re.fullmatch(_NUMBER + re.escape(title), head.lines[0]):
            given = {u: ("rejected", markdown.unescaped(u.text[2:])) for u in options[1:]}
            given[why[0]] = ("why", markdown.unescaped(why[0].text))
            given[chosen[0]] = ("decision", title)
            return given | dict.fromkeys([head, *options[:1]], ("", title)) | _listed(more)
    return {}


def _listed(units: list[Unit]) -> Given:
    matches = {unit: _FIELD.fullmatch(unit.text) for unit in units}
    return {unit: (_NAMES[found[1]], found[2]) for unit, found in matches.items() if found}
