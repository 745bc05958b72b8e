"""One path on its way through the notes, and where it sets out from."""

from __future__ import annotations

from memory_harness.calls.effects import ANYTHING, TESTS
from memory_harness.work import litter
from memory_harness.work.claims import (
    CLEAN,
    OTHERS,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.work.findings import Facts
    from memory_harness.work.note import Note


class History:
    def __init__(self, claim: str) -> None:
        self.claim = claim
        self.is_ours = False  # The session may have changed it.
        self.by_file_tool = False
        self.last_note: Note | None = None  # The last that speaks of it.
        self.litter_root = ""
        self.as_left = ""  # The digest that it had when it was last certainly the agent's.
        self.reformatted = False  # A command that does not name it has changed it.


def first_claim(path: str, facts: Facts) -> str:
    """As of the earlier look, unless that change has since been put away."""
    content = facts.before.get(path)
    committed = path in facts.moved and facts.moved[path] == content
    stashed = facts.stashed.get(path, "") == content != facts.now.get(path)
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
    if path not in facts.untracked or path in facts.memory:
        return ""
    return litter.root(path, left_by_tests=note.reach == TESTS and path not in note.named)


def may_reformat(note: Note) -> bool:
    return note.reach == ANYTHING and not note.cut_off
