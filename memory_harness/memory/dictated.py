"""Reading back what `decide` wrote, by its form. Its words are never looked up in a word list."""

from __future__ import annotations

import re

from memory_harness.memory import markdown
from memory_harness.memory.markdown import Unit

_HEADING = re.compile(r"## (D-[0-9a-f]{6}): (.+) \(\d{4}-\d\d-\d\d\)")
_FIELD = re.compile(r"- (Why|Rejected|Constraint|Keywords): (.+)")
_NUMBER = r"(?i)# (?:(?:adr[- ]?)?\d+\W+)?"
_NAMES = {"Why": "why", "Rejected": "rejected", "Constraint": "constraints", "Keywords": "keywords"}

# The title, and the field and words of each unit that holds given text.
Dictated = tuple[str, dict[Unit, tuple[str, str]]]


def headings(units: list[Unit], content: str) -> dict[Unit, str]:
    """Those of the entries that `decide` appended, with their titles."""
    ended = set(re.findall(r"(?m)^<!-- end (\S+) -->", content))
    matches = {unit: _HEADING.fullmatch(unit.lines[0]) for unit in units if unit.title}
    return {unit: found[2] for unit, found in matches.items() if found and found[1] in ended}


def listed(units: list[Unit]) -> dict[Unit, tuple[str, str]]:
    matches = {unit: _FIELD.fullmatch(unit.text) for unit in units}
    return {unit: (_NAMES[found[1]], found[2]) for unit, found in matches.items() if found}


def _words(option: Unit) -> str:
    return markdown.unescaped(option.text.removeprefix("* "))


def record(units: list[Unit], head: Unit) -> Dictated | None:
    """Of a record that `decide` wrote, whose decision is its title once more."""
    sections: dict[str, list[Unit]] = {}
    for unit in units:
        if unit.parents and not unit.title:
            sections.setdefault(unit.parents[-1].title, []).append(unit)
    why = sections.get("Context") or sections.get("Context and Problem Statement", [])
    chosen = sections.get("Decision") or sections.get("Decision Outcome", [])
    if len(why) != 1 or len(chosen) != 1:
        return None
    options = sections.get("Considered Options", [])
    outcome = re.fullmatch(r'Chosen option: "(.+)"\.', chosen[0].text) if options else None
    title = outcome[1] if outcome else chosen[0].text
    if not head.lines[0].endswith(title):
        title = markdown.unescaped(title) if title.startswith("- ") else title.removeprefix("\\")
    is_first_option = not options or title in (options[0].text[2:], _words(options[0]))
    if not is_first_option or not re.fullmatch(_NUMBER + re.escape(title), head.lines[0]):
        return None
    parts = listed(sections.get("Consequences", []))
    parts |= {option: ("rejected", _words(option)) for option in options[1:]}
    parts |= dict.fromkeys(options[:1], ("", ""))
    parts[why[0]] = ("why", markdown.unescaped(why[0].text))
    parts[chosen[0]] = ("decision", title)
    return title, parts
