"""Appending lessons and preferences."""

from __future__ import annotations

import difflib
import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from memory_harness.memory import markdown, writing
from memory_harness.memory.markdown import given
from memory_harness.messages import memory_messages
from memory_harness.project.inventory import user_preferences
from memory_harness.project.project import Project
from memory_harness.system import platform
from memory_harness.text import words

if TYPE_CHECKING:
    from memory_harness.project.locations import Role  # It exists only for the type checker.

_KEYWORDS = " (keywords: "
# The date as `remember` writes it, or else as a person might.
_DATED = re.compile(r"\d{4}-\d\d-\d\d: |[\W_]*\d{4}-\d\d-\d\d[\W_]*")


def bodies(content: str) -> list[tuple[int, str]]:
    """Each lesson or preference without its date, after its line number."""
    return [
        (unit.start + 1, markdown.after(_DATED.match(unit.body), unit.body))
        for unit in markdown.parse(content)
        if unit.kind in ("item", "text")
    ]


def is_near_duplicate(one: list[str], other: list[str]) -> bool:
    """Whether one `words.gist` only adds a few plain words to the other.

    This is a guess, and good only for a reminder: it does not know that "nicht" negates.
    """
    shorter, longer = sorted((one, other), key=len)
    is_much_shorter = len(shorter) * 10 < len(longer) * 7
    if not shorter or is_much_shorter or not set(shorter) <= set(longer):
        return False
    added = []
    changes = difflib.SequenceMatcher(None, shorter, longer, autojunk=False).get_opcodes()
    for change, _, _, start, end in changes:
        if change == "insert":
            added += longer[start:end]
        elif change != "equal":
            return False
    return all(word.isalpha() and word not in words.QUALIFIERS for word in added)


def remember(
    project: Project | None, kind: str, statement: str, keywords: Sequence[str] = ()
) -> str:
    """Append a dated lesson or preference. With no project, it is a preference for all of them.

    Returns what to say. Only an exact repeat is left out.
    """
    statement = given.one_line(statement, "The text")
    text = statement
    if listed := writing.keyword_list(keywords):
        text += f"{_KEYWORDS}{given.one_line(listed, '--keywords')})"
    if project:
        role: Role = "lessons" if kind == "lesson" else "preferences"
        file = project.locations.file_for(role)
        layers = project.locations.layers(role)
        lock = project.store.lock("memory", writing.WAIT_SECONDS)
    else:
        file = user_preferences()
        layers = [file]
        os.makedirs(os.path.dirname(file.path), exist_ok=True)
        lock = platform.Lock(f"{file.path}.lock", writing.WAIT_SECONDS)
    with lock:
        known = {
            f"{layer.name}:{line}": body
            for layer in layers
            for line, body in bodies(layer.read(masked=False))
        }
        for place, body in known.items():
            if text in (body, without_keywords(body)):
                return memory_messages.already_remembered(place, body)
        item = given.shielded(f"- {writing.today()}: {text}")
        content = writing.with_item(file.read(masked=False), item, f"{kind.capitalize()}s")
        if text not in (body for _, body in bodies(content)):
            raise given.would_be_misread("The text", file.name)
        file.write(content)
    gist = words.gist(statement)
    for place, body in known.items():
        if is_near_duplicate(gist, words.gist(without_keywords(body))):
            return memory_messages.remembered_beside_similar(file.name, place, body)
    return memory_messages.remembered(file.name)


def without_keywords(body: str) -> str:
    statement, separator, _ = body.rpartition(_KEYWORDS)
    return statement if separator and body.endswith(")") else body
