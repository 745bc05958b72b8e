"""From one prompt of the user's to the next."""

from __future__ import annotations

from memory_harness.project.record import Record

_MOST_ELSEWHERE = 50
_MOST_SUBAGENTS = 30
_MOST_DOUBTFUL = 200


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
        self.declined = False  # The user has said no to the prompt for a commit.
        self.mid_step = False  # A step's calls are running, and it has yet to be reported.
        self.unsettled = False  # A look in mid-step found changes that the step may explain.
        self.subagents: dict[str, str] = {}  # When each last ended a step, in this turn.
        self.committing_since = 0.0

        # What steps know without git.
        self.watched: dict[str, str] = {}  # The agent's uncommitted files, each with its mark.
        self.doubtful: list[str] = []  # As of the last look.
        self.edits: list[str] = []  # Since the last look.
        self.editing: list[str] = []
        self.creating: list[str] = []
        self.gated_at = 0.0
        self.changed_at_gate: dict[str, str] = {}
        self.elsewhere: list[str] = []  # Files that it has edited in other worktrees.
        self.went_elsewhere = False  # In this turn.
        self.ran_shell = False
        self.unexamined = False
        self.blind = False  # git failed at the last look.
        self.examined_at = 0.0
        self.head_stamp = ""

    @property
    def has_calls_under_way(self) -> bool:
        """Subagents work side by side, so any of them may be in the middle of a command."""
        return self.mid_step or bool(self.subagents)

    def subagent_stepped(self, subagent_id: str, now: float) -> None:
        others = [item for item in self.subagents.items() if item[0] != subagent_id]
        self.subagents = dict([*others[-_MOST_SUBAGENTS:], (subagent_id, str(now))])

    def prompted(self, *, human: bool) -> None:
        self.open = True
        self.awaits_agent = False
        if human:
            self.number += 1
            self.settled()

    def mode_seen(self, *, planning: bool) -> None:
        self.planning = planning

    def continued_from(self, elsewhere: Turn) -> None:
        """Changing worktree must not reset the count that bounds the stop gate."""
        self.refusals = elsewhere.refusals
        self.forgiven = elsewhere.forgiven

    def gate_passed(self, now: float, changed: dict[str, str]) -> None:
        """The hook before an edit is the one moment within a step at which anything is seen."""
        self.gated_at = now
        self.changed_at_gate = changed

    def edit_begun(self, paths: list[str], new: list[str]) -> None:
        """If Esc cuts this step off, no other hook will hear of the edit."""
        self.creating += [path for path in new if path not in self.editing]
        self.editing = list(dict.fromkeys(self.editing + paths))

    def edits_ended(self, paths: list[str]) -> None:
        self.editing = [path for path in self.editing if path not in paths]
        self.creating = [path for path in self.creating if path in self.editing]

    def edited_elsewhere(self, paths: list[str]) -> None:
        self.elsewhere = list(dict.fromkeys(self.elsewhere + paths))[-_MOST_ELSEWHERE:]
        if paths:
            self.went_elsewhere = True

    def noted(self, edits: list[str], marks: dict[str, str], *, ran_shell: bool) -> None:
        self.edits = list(dict.fromkeys(self.edits + edits))
        self.watched = self.watched | marks
        self.ran_shell |= ran_shell
        if edits or ran_shell:
            self.open = True
            self.unexamined = True

    def watch(self, marks: dict[str, str], doubtful: list[str]) -> None:
        self.watched = marks
        # Watched files come first, so that the bound drops them last. Another session takes a
        # watched file that is missing from this list to be this agent's for certain.
        self.doubtful = sorted(doubtful, key=lambda path: path not in marks)[:_MOST_DOUBTFUL]

    def step_under_way(self) -> None:
        self.mid_step = True

    def step_reported(self) -> None:
        self.mid_step = False

    def commit_began(self, now: float) -> None:
        self.committing_since = now

    def commit_ended(self) -> None:
        self.committing_since = 0.0

    def commit_declined(self) -> None:
        self.declined = True

    def examined(self, now: float, head_stamp: str, *, blind: bool, unsettled: bool) -> None:
        self.examined_at = now
        self.head_stamp = head_stamp
        self.blind = blind
        self.unsettled = unsettled
        self.edits = []
        self.unexamined = False

    def background_seen(self, *, running: bool) -> None:
        self.awaits_agent = running

    def refused(self, *, stale: bool, settleable: bool) -> None:
        """`settleable`: a checkpoint and a commit are all that it asks for."""
        self.refusals += 1
        self.owes_checkpoint = stale
        self.can_be_obeyed = settleable

    def checkpointed(self) -> None:
        self.owes_checkpoint = False

    def refusal_obeyed(self) -> None:
        self.refusals -= 1
        self.forgiven += 1
        self.can_be_obeyed = False

    def settled(self) -> None:
        """A stop has passed on its merits, or the user has typed a new prompt."""
        self.refusals = 0
        self.forgiven = 0

    def suspend(self) -> None:
        """The agent waits for another, whose work belongs to this turn."""
        if not (self.unexamined or self.blind):
            self.ran_shell = False

    def close(self) -> None:
        self.open = False
        self.mid_step = False
        self.declined = False
        self.went_elsewhere = False
        self.edits_ended(self.editing)
        self.subagents = {}
        self.committing_since = 0.0
        self.suspend()
