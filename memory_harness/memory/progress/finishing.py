"""Ending the goal of a progress file.

The line that takes the goal's place has a digest of it in a comment. By that a merge can tell
whether the goal that one side finished is the one that the other side still has.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from memory_harness.memory.progress import edit
from memory_harness.memory.progress.outline import Outline
from memory_harness.memory.progress.place import CLEARED, FINISHED, goal_key
from memory_harness.text import redact

_MARKED = re.compile(rf"{re.escape(FINISHED)} <!-- goal (\w+) -->")


def finished_key(content: str) -> str:
    """The key of the goal that was finished, if the file has had no other since."""
    marked = _MARKED.search(content)
    return marked[1] if marked else ""


def has_finished(content: str, goal: str) -> bool:
    return finished_key(content) == goal_key(redact.redact(goal))


def without_goal(content: str) -> str:
    """Both sections say so in words. If they were empty, a to-do list might stand in for them."""
    goal = Outline(content).goal()
    if goal != FINISHED:
        content = _marked(edit.update(content, "goal", [FINISHED]), goal_key(redact.redact(goal)))
    if Outline(content).next_step()[0] == CLEARED:
        return content
    return edit.update(content, "next", [CLEARED])


def _marked(content: str, key: str) -> str:
    lines = content.split("\n")
    start = Outline(content).live("goal")[0].head.start
    at = next(number for number in range(start, len(lines)) if FINISHED in lines[number])
    lines[at] = lines[at].replace(FINISHED, f"{FINISHED} <!-- goal {key} -->")
    return "\n".join(lines)


def without_blockers(content: str) -> str:
    content = _emptied(content, "blockers")
    now = [group.text for group in Outline(content).live("blockers") if group.exact]
    return content if set(now) == {CLEARED} else edit.update(content, "blockers", ["none"])


def without_all_done(content: str) -> str:
    return _emptied(content, "done")


def _emptied(content: str, role: str) -> str:
    """A log's entries are history, and stay."""
    for group in reversed(Outline(content).groups):
        is_standing = group.role == role and group.exact and not group.key
        if is_standing and (group.body or group.inline) and group.text != CLEARED:
            content = edit.emptied(content, group)
    return content


def without_items(content: str, role: str, is_meant: Callable[[str], bool]) -> str:
    for item in filter(is_meant, edit.items(content, role, in_logs=False)):
        content = edit.without(content, item, role)
    return content
