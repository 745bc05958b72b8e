"""Marking a decision as replaced, in the place where its status is read."""

from __future__ import annotations

import re

from memory_harness.memory.decisions import statuses
from memory_harness.memory.decisions.read import Decision

_FIRST_WORD = re.compile(r"(?::\w+:|\[x\]|[\W\d_])*+([^\W\d_]+)", re.I)


def marked(content: str, old: Decision, new_id: str, *, is_record: bool) -> str:
    lines = content.split("\n")
    head = old.head
    first = lines[head.start].rstrip()
    has_section = is_record or old.units[0].kind == "heading"
    if has_section and _change_status(lines, old, f"Superseded by {new_id}"):
        return "\n".join(lines)
    if is_record:
        lines[head.end : head.end] = ["", f"Superseded by: {new_id}"]
    elif head.kind == "heading":
        lines.insert(head.end, f"- Superseded by: {new_id}")
    elif first.endswith("|"):
        lines[head.start] = f"{first[:-1].rstrip()} (superseded by {new_id}) |"
    else:
        lines[head.start] = f"{first} (superseded by {new_id})"
    return "\n".join(lines)


def _change_status(lines: list[str], old: Decision, mark: str) -> bool:
    """Put the mark in place of the word for its status. Returns whether it has such a word."""
    stating = [(unit, words) for unit, words in old.stated if statuses.stated([words])]
    # The status is the last word that is known, or else the word that the field opens with.
    known = [(unit, words) for unit, words in stating if statuses.named(words)]
    for unit, words in known[-1:] or stating[:1]:
        word = _FIRST_WORD.match(statuses.CHANGE.split(words)[-1])
        if not word or word[1] not in lines[unit.start]:
            continue
        before, _, after = lines[unit.start].rpartition(word[1])
        # "Accepted on condition that" goes on from its first word, so that word has to stay.
        formerly = f", formerly {word[1]}" if after.strip()[:1].isalnum() else ""
        lines[unit.start] = before + mark + formerly + after
        return True
    return False
