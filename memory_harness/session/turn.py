"""From one prompt of the user's to the next."""

from __future__ import annotations

from memory_harness.project.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


_MOST_REVISIONS = 8


class Turn(Record):
    STORED_AS = {"number": "turns", "open": "turn_open"}

    def __init__(self) -> None:
        self.number = 0
        self.open = False
        self.planning = False
        self.awaits_agent = False
        self.refusals = 0

        # Noted by steps without git, for the next look at the tree to explain what it finds.
        self.edits: list[str] = []
        self.editing: list[str] = []
        self.ran_shell = False
        self.revisions: list[str] = []
        self.unexamined = False

    def prompted(self, *, human: bool) -> None:
        self.open, self.awaits_agent = True, False
        if human:
            self.number += 1
            self.refusals = 0

    def mode_seen(self, *, planning: bool) -> None:
        self.planning = planning

    def continued_from(self, elsewhere: Turn) -> None:
        """Changing worktree must not reset the count that bounds the stop gate."""
        self.refusals = elsewhere.refusals

    def edit_begun(self, paths: list[str]) -> None:
        """If Esc cuts this step off, no other hook will hear of the edit."""
        self.editing = list(dict.fromkeys(self.editing + paths))

    def edits_ended(self, paths: list[str]) -> None:
        self.editing = [path for path in self.editing if path not in paths]

    def stepped(self, edits: list[str], *, shell: bool, revisions: Sequence[str] = ()) -> None:
        self.open = True
        self.edits = list(dict.fromkeys(self.edits + edits))
        self.ran_shell |= shell
        self.unexamined |= shell or bool(edits)
        self.revisions = list(dict.fromkeys([*self.revisions, *revisions]))[-_MOST_REVISIONS:]

    def examined(self) -> None:
        self.edits, self.revisions, self.unexamined = [], [], False

    def background_seen(self, *, running: bool) -> None:
        self.awaits_agent = running

    def refused(self) -> None:
        self.refusals += 1

    def suspend(self) -> None:
        """The agent waits for another, whose work belongs to this turn."""
        self.ran_shell = False

    def close(self) -> None:
        """From here until the next step, whatever changes is someone else's."""
        self.open, self.ran_shell, self.editing = False, False, []
