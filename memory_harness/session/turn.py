"""From one prompt of the user's to the next."""

from __future__ import annotations

from memory_harness.project.record import Record

_MOST_REVISIONS = 8
_MOST_TIMES = 40
UNENDED = 1e12


class Turn(Record):
    STORED_AS = {"number": "turns", "open": "turn_open"}

    def __init__(self) -> None:
        self.number = 0
        self.open = False
        self.planning = False
        self.awaits_agent = False
        self.refusals = 0
        self.forgiven = 0  # Refusals that were obeyed, and so are no longer counted.
        self.can_be_obeyed = False
        self.owes_checkpoint = False
        self.committed = ""  # HEAD after the agent's own `git commit`, unless it has pushed since.
        self.mid_step = False  # One of our commands has run, and its step has yet to be reported.

        # Noted by steps without git, for the next look at the tree to explain what it finds.
        self.edits: list[str] = []
        self.editing: list[str] = []
        self.ran_shell = False
        self.revisions: list[str] = []
        self.unexamined = False
        self.noted = 0  # Counts the notes, so that a look can tell that one came meanwhile.
        self.blind = False  # git failed at the last look, so the commands' notes are still needed.
        self.examined_at = 0.0
        self.shell_times: list[str] = []  # For each step that may have written: kind, start, end.

    def prompted(self, *, human: bool) -> None:
        self.open, self.awaits_agent = True, False
        if human:
            self.number += 1
            self.refusals = self.forgiven = 0
            self.committed = ""

    def mode_seen(self, *, planning: bool) -> None:
        self.planning = planning

    def continued_from(self, elsewhere: Turn) -> None:
        """Changing worktree must not reset the count that bounds the stop gate."""
        self.refusals, self.forgiven = elsewhere.refusals, elsewhere.forgiven

    def edit_begun(self, paths: list[str]) -> None:
        """If Esc cuts this step off, no other hook will hear of the edit."""
        self.editing = list(dict.fromkeys(self.editing + paths))

    def edits_ended(self, paths: list[str]) -> None:
        self.editing = [path for path in self.editing if path not in paths]

    def edited(self, paths: list[str]) -> None:
        self.open = True
        self.edits = list(dict.fromkeys(self.edits + paths))
        self.unexamined |= bool(paths)
        self.noted += bool(paths)

    def shell_ran(self, start: float, end: float, kind: str = "shell") -> None:
        """Commands that may have written ran between the two times.

        `kind` is "tests" if they only tested, and "memory" if they were only ours.
        """
        self.open = self.ran_shell = self.unexamined = True
        self.noted += 1
        self.shell_times.append(f"{kind} {start:.3f} {end:.3f}")
        if len(self.shell_times) > _MOST_TIMES:
            (_, first, one), (_, _, other) = self.shell_spans[:2]
            self.shell_times[:2] = [f"shell {first} {max(one, other)}"]

    @property
    def shell_spans(self) -> list[tuple[str, float, float]]:
        parts = (entry.split() for entry in self.shell_times)
        whole = (p for p in parts if len(p) == 3 and (p[1] + p[2]).replace(".", "").isdecimal())
        return [(kind, float(start), float(end)) for kind, start, end in whole]

    def git_ran(self, revisions: list[str]) -> None:
        self.revisions = list(dict.fromkeys(self.revisions + revisions))[-_MOST_REVISIONS:]

    def commit_seen(self, head: str) -> None:
        self.committed = head

    def command_began(self, start: float, now: float) -> None:
        """One of ours. The rest of its line is not known yet, and may have popped a stash."""
        self.shell_ran(start, now)
        self.git_ran(["stash"])
        self.mid_step = True

    def step_reported(self) -> None:
        self.mid_step = False

    def examined(self, now: float, *, notes_used: bool, blind: bool) -> None:
        self.examined_at, self.blind = now, blind
        if notes_used:
            self.edits, self.unexamined = [], False
        if notes_used and not blind:
            going_on = (span for span in self.shell_spans if span[2] > now)
            self.shell_times = [f"{kind} {start} {end}" for kind, start, end in going_on]
            self.revisions = []

    def background_seen(self, *, running: bool) -> None:
        self.awaits_agent = running

    def refused(self, *, stale: bool, settleable: bool) -> None:
        """`settleable`: a checkpoint and a commit are all that it asks for."""
        self.refusals += 1
        self.owes_checkpoint, self.can_be_obeyed = stale, settleable

    def checkpointed(self) -> None:
        self.owes_checkpoint = False

    def refusal_obeyed(self) -> None:
        self.refusals -= 1
        self.forgiven += 1
        self.can_be_obeyed = False

    def settled(self) -> None:
        """A stop has passed on its merits."""
        self.refusals = self.forgiven = 0

    def suspend(self) -> None:
        """The agent waits for another, whose work belongs to this turn."""
        if not (self.unexamined or self.blind):
            self.ran_shell, self.shell_times = False, []

    def close(self) -> None:
        """From here until the next step, whatever changes is someone else's."""
        self.open, self.editing, self.mid_step = False, [], False
        self.suspend()
