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
    """Whatever its word is. Returns whether the entry states one."""
    stating = [(unit, said) for unit, said in old.stated if statuses.stated([said])]
    # The last word that is known stands. Failing that, the field opens with its word.
    known = [(unit, said) for unit, said in stating if statuses.named(said)]
    for unit, said in known[-1:] or stating[:1]:
        word = _FIRST_WORD.match(statuses.CHANGE.split(said)[-1])
        if not word or word[1] not in lines[unit.start]:
            continue
        before, _, after = lines[unit.start].rpartition(word[1])
        # "Accepted on condition that" says more than its first word, so that stays.
        formerly = f", formerly {word[1]}" if after.strip()[:1].isalnum() else ""
        lines[unit.start] = before + mark + formerly + after
        return True
    return False
