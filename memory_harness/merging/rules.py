"""Making one RULES.md of two. A rule is known by its id, and a dropped one stays out."""

from __future__ import annotations

from memory_harness.memory import markdown, writing
from memory_harness.merging import by_entry
from memory_harness.merging.text import Merged
from memory_harness.rules import reading

_TITLE = "Rules"


def merge(base: str, ours: str, theirs: str) -> Merged:
    old, our, their = (reading.in_text(content, "") for content in (base, ours, theirs))
    # A mark that one side has deleted, as a revert does, no longer counts.
    lifted = set(old.dropped) - set(our.dropped).intersection(their.dropped)
    dropped = {*our.dropped, *their.dropped} - lifted
    # Each side may have added one rule, on another day or under another heading.
    known = {rule.id for rule in old.rules}
    twins = {rule_id for rule_id in _alike(our, their) - known if f"[{rule_id}" in theirs}
    return by_entry.merge(
        reading.without(base, dropped),
        reading.without(ours, dropped),
        reading.without(theirs, dropped | twins),
        of_rules=True,
    )


def folded(target: str, source: str) -> str:
    """The target, holding what the two hold together. Of one rule, the source's version counts."""
    there = reading.in_text(target, "")
    new = reading.in_text(source, "")
    dropped = {*there.dropped, *new.dropped}
    alike = _alike(there, new)
    changed = {rule.id for rule in new.rules} - alike
    content = reading.without(target, dropped | changed)
    addition = reading.without(source, dropped | alike)
    if not content.strip():
        return addition
    marks = set(map(reading.dropped_mark, there.dropped))
    lines = markdown.without_title(addition).split("\n")
    body = "\n".join(line for line in lines if line.strip() not in marks).strip("\n")
    says_something = markdown.with_content(markdown.parse(body)) or dropped - set(there.dropped)
    if not says_something:
        return content
    if body.startswith("- "):
        return writing.with_item(content, body, _TITLE)
    return writing.appended(content, body, _TITLE)


def _alike(one: reading.Contents, other: reading.Contents) -> set[str]:
    """The ids of the rules that both have, in the same version."""
    versions = {rule.id: rule.substance for rule in one.rules}
    return {rule.id for rule in other.rules if versions.get(rule.id) == rule.substance}
