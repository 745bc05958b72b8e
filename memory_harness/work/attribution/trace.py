"""What is known of one path on its way through the notes, and the claim that it begins with."""

from __future__ import annotations

from memory_harness.calls.effects import ANYTHING, TESTS
from memory_harness.work import litter
from memory_harness.work.claims import (
    CLEAN,
    OTHERS,
)
from memory_harness.work.facts import Facts
from memory_harness.work.note import Note


class Trace:
    def __init__(self, claim: str) -> None:
        self.claim = claim
        self.is_ours = False  # The session may have changed it.
        self.by_file_tool = False
        self.last_note: Note | None = None  # The last note that speaks of it.
        self.litter_root = ""
        self.as_left = ""  # The digest that it had when it was last certainly the agent's.
        self.reformatted = False  # A command that does not name it has changed it.


def first_claim(path: str, facts: Facts) -> str:
    """The claim as of the earlier look, unless that change has since been committed or stashed."""
    content = facts.before.get(path)
    committed = path in facts.moved and facts.moved[path] == content
    stashed = facts.stashed.get(path, "") == content and facts.now.get(path) != content
    is_back = path in facts.unstashed or path in facts.stashed_but_there
    if committed or (stashed and not is_back):
        return CLEAN
    return stored_claim(path, facts)


def stored_claim(path: str, facts: Facts) -> str:
    if path in facts.claims:
        return facts.claims[path]
    if path in facts.before and path not in facts.was_machine_written:
        return OTHERS
    return CLEAN


def litter_root(path: str, note: Note, facts: Facts) -> str:
    """The name to ignore if the path is litter, and otherwise nothing."""
    if path not in facts.untracked or path in facts.memory:
        return ""
    return litter.root(path, left_by_tests=note.reach == TESTS and path not in note.named)


def may_reformat(note: Note) -> bool:
    return note.reach == ANYTHING and not note.cut_off
