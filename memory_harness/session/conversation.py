"""The context that the model holds. It follows the agent from one worktree to another."""

from __future__ import annotations

from memory_harness.events import Bookmark
from memory_harness.project.record import Record
from memory_harness.session.notes import JournalNotes, RuleNotes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Call, Usage, Window


_SYSTEM_PROMPT_TOKENS = 15_000
_LOGGED_TOKENS = 4_000
_SECOND_TRY_SECONDS = 600
_MOST_REMINDERS = 2_000


class Cycle(Record):
    """What a compaction resets."""

    def __init__(self) -> None:
        self.steps = 0
        self.tokens = 0
        self.earlier_tokens = 0  # As of the step before the last.
        self.counted = 0  # The last count that the host gave.
        self.characters = 0  # Of the messages since then.
        self.reported = False
        self.estimated = False
        self.logged_tokens = 0
        self.requests = 0
        self.awaiting_checkpoint = False
        self.ignored_steps = 0
        self.paused_steps = 0
        self.denials = 0
        self.denied_this_step = False
        self.deferrals = 0
        self.deferred_at_step = -1
        self.owes_deferral_reason = False
        self.reminders: list[str] = []  # Those that rules have given.

    def was_reminded(self, topic: str, agent: str = "") -> bool:
        return f"{topic} {agent}" in self.reminders

    def remind(self, topic: str, agent: str = "") -> None:
        self.reminders = [*self.reminders, f"{topic} {agent}"][-_MOST_REMINDERS:]

    def stepped(self) -> None:
        self.steps += 1
        self.earlier_tokens = self.tokens

    def measured(self, tokens: int | None, added_characters: int) -> None:
        """With no count, or an API that reports zero, the size of the messages stands in."""
        if tokens:
            self.counted = tokens
            self.characters = 0
        self.characters += added_characters
        if tokens is not None:
            self.tokens = tokens
            self.estimated = not tokens
            self.reported = True
        elif not self.reported and self.steps > 3:
            self.estimated = True
        if self.estimated:
            self.tokens = (self.counted or _SYSTEM_PROMPT_TOKENS) + self.characters // 3

    def resumed_with(self, tokens: int) -> None:
        self.tokens = self.tokens or tokens

    def moved_enough_to_log(self) -> bool:
        moved = abs(self.tokens - self.logged_tokens) >= _LOGGED_TOKENS
        if moved:
            self.logged_tokens = self.tokens
        return moved

    def requested(self, *, late: bool) -> None:
        """A request that comes late counts as the second, even if it is the first."""
        self.requests += 1
        if late:
            self.requests = max(self.requests, 2)
        if not self.awaiting_checkpoint:
            self.awaiting_checkpoint = True
            self.ignored_steps = 0

    def requests_were_early(self) -> None:
        self.requests = 0
        self.awaiting_checkpoint = False

    def request_ignored(self) -> None:
        self.ignored_steps += 1

    def grace_restarted(self) -> None:
        self.ignored_steps = 0

    def edit_denied(self) -> None:
        self.denials += 1
        self.denied_this_step = True

    def step_paused(self) -> None:
        self.denied_this_step = False
        self.paused_steps += 1

    def deferred(self) -> None:
        self.deferrals += 1
        self.deferred_at_step = self.steps
        self.owes_deferral_reason = True

    def deferral_explained(self) -> None:
        self.owes_deferral_reason = False

    def checkpointed(self) -> None:
        self.awaiting_checkpoint = False
        self.owes_deferral_reason = False


class Conversation(Record):
    STORED_AS = {"commit_ban": "no_commit", "tokens_reached": "held"}

    def __init__(self) -> None:
        self.cycle = Cycle()
        self.compactions = 0
        self.owed_bundle = ""  # The occasion for a bundle that the host could not yet be given.
        self.second_try_until = 0.0
        self.commit_ban = ""  # Why the agent is not to commit, until its next handoff.
        self.commit_declined = False  # The ban began when the user declined a commit.
        self.seeks_parent = False  # It is a fork, and its host has yet to show of which session.
        self.branch = ""  # The branch folder that the bundle was read from.
        self.given: dict[str, str] = {}  # A digest of each part of the bundle that the model holds.
        self.given_in: list[str] = []  # A mark of the last whole bundle, and of each update since.
        self.journal = JournalNotes()
        self.rules = RuleNotes()

        self.model = ""
        self.model_window = 0
        self.tokens_reached = 0  # When this model last outgrew the window assumed for it.
        self.window = 0
        self.window_source = ""
        self.trigger = 0
        self.threshold = 0

        self.transcript = ""
        self.transcript_position = 0
        self.transcript_calls: list[str] = []
        self.compacted_calls: list[str] = []
        self.last_calls: list[str] = []
        self.last_result_characters = 0

    @property
    def caught_up(self) -> bool:
        """Whether the count is as of the last step."""
        return not set(self.last_calls).isdisjoint(self.transcript_calls)

    @property
    def has_unreported_calls(self) -> bool:
        """No hook reports a tool that Esc cut short, but the transcript has its call."""
        return bool(set(self.transcript_calls) - {"", *self.last_calls})

    def bookmark(self, transcript: str, *, after_step: bool) -> Bookmark:
        position = self.transcript_position if transcript in ("", self.transcript) else 0
        awaited = self.last_calls if after_step and not self.caught_up else []
        prompted = self.journal.just_prompted
        return Bookmark(transcript or self.transcript, position, awaited, after_prompt=prompted)

    def stepped(self, calls: list[Call]) -> None:
        self.cycle.stepped()
        self.last_calls = [call.id for call in calls if call.id]
        self.last_result_characters = sum(len(call.result) for call in calls)

    def measured(self, transcript: str, usage: Usage, added_characters: int = 0) -> None:
        self.transcript = transcript or self.transcript
        self.transcript_position = usage.position
        # A row written late, after a compaction, still tells of the context before it.
        if usage.tokens is not None and set(usage.calls).isdisjoint(self.compacted_calls):
            self.transcript_calls = usage.calls
            self.cycle.measured(usage.tokens, added_characters)
        else:
            self.cycle.measured(None, added_characters)

    def runs_on(self, model: str, model_window: int) -> None:
        if model != self.model or model_window != self.model_window:
            self.model = model
            self.model_window = model_window
            self.tokens_reached = 0

    def outgrew_window(self) -> None:
        self.tokens_reached = self.cycle.tokens
        self.cycle.requests_were_early()

    def sized(self, window: Window, threshold: int) -> None:
        self.window = window.size
        self.trigger = window.trigger
        self.window_source = window.source
        self.threshold = threshold

    def compacted(self) -> None:
        self.compacted_calls = self.last_calls
        self.cycle = Cycle()
        self.compactions += 1

    def manual_compaction_tried(self, now: float) -> None:
        self.second_try_until = now + _SECOND_TRY_SECONDS

    def ban_commits(self, reason: str, *, declined: bool = False) -> None:
        self.commit_ban = reason
        self.commit_declined = declined

    def inherit_commit_ban(self, other: Conversation) -> None:
        self.ban_commits(other.commit_ban, declined=other.commit_declined)

    def inherit_bundle(self, parent: Conversation) -> None:
        self.given = parent.given
        self.given_in = parent.given_in
        self.rules.model_told(parent.rules.told)
        if parent.journal.delivery.waits:  # It belongs with the bundle of a manual compaction.
            self.compactions = parent.compactions
            self.journal.delivery.wait_for_prompt(parent.journal.delivery.waits_from)

    def seek_parent(self, *, wanted: bool) -> None:
        self.seeks_parent = wanted

    def owe_bundle(self, occasion: str) -> None:
        """A resume gives only what has changed, so it never replaces another occasion."""
        if occasion != "resume" or not self.owed_bundle:
            self.owed_bundle = occasion

    @property
    def has_had_updates(self) -> bool:
        return len(self.given_in) > 1

    def owe_whole_bundle(self) -> None:
        self.given = {}
        self.given_in = []
        self.owe_bundle("resume")

    def branch_seen(self, folder: str) -> None:
        if folder != self.branch:
            self.owe_bundle("resume")

    def bundle_given(self, parts: dict[str, str], marks: list[str], branch: str) -> None:
        self.owed_bundle = ""
        self.given = parts
        self.given_in = marks
        self.rules.model_told("")
        self.branch = branch
