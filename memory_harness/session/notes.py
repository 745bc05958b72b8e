"""What `checkpoints/`, `guards/`, `enforcing/` and `journal/` remember of a session."""

from __future__ import annotations

from memory_harness.project.record import Record
from memory_harness.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Finding


_GOAL_LENGTH = 300
_REMEMBERED_FINDINGS = 300
_REMEMBERED_CALLS = 10
_REMEMBERED_FAILURES = 50


class Coverage(Record):
    """How the progress file stands to the session's work."""

    def __init__(self) -> None:
        self.stale = False
        self.found_stale = False  # Another session left PROGRESS.md behind, and it still is.
        self.was_asked = False
        self.progress_stamp = ""
        self.progress_digest = ""  # As last seen, whoever wrote it.
        self.sealed_digest = ""  # As of when the session last had nothing to add to it.
        self.goal = ""
        self.unreviewed = False  # The guards have yet to see the agent's latest checkpoint.
        self.reviewed_goal = ""

    def record_seen(self, stamp: str, digest: str, goal: str, *, finished: bool) -> None:
        if digest != self.progress_digest:
            self.found_stale = False
        self.progress_stamp = stamp
        self.progress_digest = digest
        self.goal = "" if finished else goal[:_GOAL_LENGTH] or self.goal

    def own_goal_moved(self, old: str, new: str) -> None:
        """A command knows this better than the file, whose goal may be another session's."""
        if self.unreviewed:
            self.reviewed_goal = old[:_GOAL_LENGTH]
            self.goal = new[:_GOAL_LENGTH]

    def covered_by(self, digest: str) -> None:
        self.sealed_digest = digest

    def rewritten_by_agent(self) -> None:
        if not self.unreviewed:
            self.unreviewed = True
            self.reviewed_goal = self.goal

    def reviewed(self) -> None:
        self.unreviewed = False
        self.reviewed_goal = ""

    def asked(self) -> None:
        self.was_asked = True

    def work_seen(self, *, stale: bool) -> None:
        self.stale = stale

    def others_work_seen(self, *, stale: bool) -> None:
        self.found_stale = stale

    def inherit(self, cleared: Coverage) -> None:
        self.sealed_digest = cleared.sealed_digest
        self.was_asked = cleared.was_asked


class GuardNotes(Record):
    def __init__(self) -> None:
        self.said: list[str] = []
        self.recent_calls: list[str] = []
        self.protected: dict[str, str] = {}
        self.asked_to_revert = False
        self.tested_at = 0.0
        self.tests_failed = False
        self.acted_since_test = False

    def has_said(self, guard: str, about: str) -> bool:
        return files.digest(f"{guard} {about}") in self.said

    def unsaid(self, findings: list[Finding]) -> list[Finding]:
        distinct = {(finding.guard, finding.about): finding for finding in findings}
        return [finding for topic, finding in distinct.items() if not self.has_said(*topic)]

    def spoke(self, findings: list[Finding]) -> None:
        topics = [files.digest(f"{finding.guard} {finding.about}") for finding in findings]
        self.said = (self.said + topics)[-_REMEMBERED_FINDINGS:]

    def prompted(self, *, to_revert: bool) -> None:
        self.recent_calls = []
        self.asked_to_revert = to_revert

    def called(self, signature: str) -> None:
        self.recent_calls = [*self.recent_calls, signature][-_REMEMBERED_CALLS:]

    def something_changed(self) -> None:
        self.recent_calls = []

    def protected_seen(self, contents: dict[str, str]) -> None:
        self.protected = contents

    def tested(self, now: float, *, failed: bool) -> None:
        self.tested_at = now
        self.tests_failed = failed
        self.acted_since_test = False

    def acted(self, since: float) -> None:
        """Something may have changed code, at any time from `since` on."""
        self.tested_at = min(self.tested_at, since)
        self.acted_since_test = True


class RuleNotes(Record):
    """The lists have the ids of rules. An agent is a subagent's id, or empty for the main one."""

    def __init__(self) -> None:
        self.digest = ""  # Of the rules as the session last heard of them.
        self.told = ""  # Their digest when the model last learned of a change since its bundle.
        self.has_requirements = False

        # These last until the user's next prompt.
        self.turned_back: list[str] = []
        self.waiting: list[str] = []  # The host cannot ask, so the agent was told to.
        self.answered: list[str] = []  # These were waiting when the user last spoke.

        # These last until the agent's step ends.
        self.unread: dict[str, str] = {}  # For a rule and an agent, the call that was turned back.
        self.handing_off = ""  # The agent whose call is a handoff.
        self.cleared: list[str] = []  # If that handoff runs, these have been satisfied.

    def seen(self, digest: str, *, has_requirements: bool) -> None:
        self.digest = digest
        self.has_requirements = has_requirements

    def model_told(self, digest: str) -> None:
        self.told = digest

    @property
    def have_changed_since_told(self) -> bool:
        return self.told not in ("", self.digest)

    def turn_back(self, rule_id: str, agent: str, request: str) -> None:
        self.turned_back = sorted({*self.turned_back, rule_id})
        if request:
            self.unread.setdefault(f"{rule_id} {agent}", request)

    def is_unread(self, rule_id: str, agent: str, request: str) -> bool:
        """The very same call again is the repeat that the reminder offered."""
        return bool(request) and self.unread.get(f"{rule_id} {agent}", request) != request

    def waits_for_user(self, rule_id: str) -> None:
        self.waiting = sorted({*self.waiting, rule_id})

    def handoff_coming(self, agent: str, cleared: list[str]) -> None:
        self.handing_off = agent
        self.cleared = cleared

    def step_ended(self, agent: str) -> None:
        unread = self.unread.items()
        self.unread = {key: call for key, call in unread if key.partition(" ")[2] != agent}
        if agent == self.handing_off:
            self.handoff_coming("", [])

    def user_spoke(self) -> None:
        self.answered = self.waiting
        self.waiting = []
        self.turned_back = []
        self.unread = {}
        self.handoff_coming("", [])


class LateDelivery(Record):
    """A journal that the host could not take at a compaction, and gets with a later prompt."""

    def __init__(self) -> None:
        self.waits_from = -1  # The number of compactions before that one; -1 if nothing waits.
        self.offered_in: list[str] = []  # The turns whose prompts have brought it since.
        self.came_in = ""  # The turn in which the model got it. Rewinding that turn loses it.

    @property
    def waits(self) -> bool:
        return self.waits_from >= 0

    def wait_for_prompt(self, compactions: int) -> None:
        self.waits_from = compactions
        self.offered_in = []
        self.came_in = ""

    def stop_waiting(self) -> None:
        self.wait_for_prompt(-1)

    def falls_due(self, compactions: int, turn_id: str, *, at_prompt: bool) -> bool:
        """Returns whether to give the journal now. The compaction may have failed, or not be over.

        A hook that blocks a prompt also drops what came with it, so the wait ends only with a step.
        """
        is_over = self.waits and compactions > self.waits_from
        is_due = is_over and turn_id not in self.offered_in
        if is_over and at_prompt and turn_id:
            self.offered_in = [*self.offered_in, turn_id]
        else:
            self.stop_waiting()
        if is_due:
            self.came_in = turn_id
        return is_due

    def model_answered(self, turn_id: str) -> None:
        if turn_id in self.offered_in:
            self.stop_waiting()
            self.came_in = turn_id

    def turn_rewound(self, turn_id: str, compactions: int) -> None:
        if turn_id and turn_id == self.came_in:
            self.wait_for_prompt(compactions - 1)


class DoubtedTurns(Record):
    """The turns with a request that is in the journal, but that the model may never have had."""

    def __init__(self) -> None:
        self.unanswered_turns: list[str] = []
        self.turns_with_queue: list[str] = []

    @property
    def doubted_turns(self) -> list[str]:
        return self.unanswered_turns + self.turns_with_queue

    def doubt(self, turn_id: str, *, in_mid_turn: bool) -> None:
        turns = self.turns_with_queue if in_mid_turn else self.unanswered_turns
        if turn_id and turn_id not in turns:
            turns.append(turn_id)

    def model_answered(self, turn_id: str) -> None:
        if turn_id in self.unanswered_turns:
            self.unanswered_turns.remove(turn_id)

    def turns_checked(self, *, but: str) -> None:
        self.unanswered_turns = [but] if but in self.unanswered_turns else []
        self.turns_with_queue = [but] if but in self.turns_with_queue else []


class JournalNotes(Record):
    """What lets a hook add to the journal without reading it. It holds no words, only digests."""

    def __init__(self) -> None:
        self.turn_id = ""
        self.has_queued = False  # A prompt typed in mid-turn that the model has yet to be given.
        self.scheduled: list[str] = []
        self.failing: list[str] = []
        self.prompts: list[str] = []  # The last two.
        self.just_prompted = False  # The last event put its prompt in the journal.
        self.unsaved = False  # The host keeps this conversation off the disk, and so do we.
        self.branch = ""  # When the agent was last at work.
        self.parent_transcript = ""  # A fork's, until it is known where the fork was cut from it.
        self.delivery = LateDelivery()
        self.doubts = DoubtedTurns()

    def saving_seen(self, *, is_saved: bool) -> None:
        self.unsaved = not is_saved

    def worked_on(self, branch: str) -> None:
        self.branch = branch

    def compare_with(self, parent_transcript: str) -> None:
        self.parent_transcript = parent_transcript

    def in_turn(self, turn_id: str) -> None:
        self.turn_id = turn_id

    def model_answered(self, turn_id: str) -> None:
        self.doubts.model_answered(turn_id)
        self.delivery.model_answered(turn_id)

    def prompt_kept(self, prompt: str) -> None:
        self.prompts = [*self.prompts[-1:], files.digest(prompt)]

    def prompt_withdrawn(self, prompt: str) -> None:
        if self.prompts[-1:] == [files.digest(prompt)]:
            self.prompts = self.prompts[:-1]

    def event_recorded(self, *, prompted: bool) -> None:
        self.just_prompted = prompted

    def last_prompt_disowned_by(self, opened_by: str) -> bool:
        """Whether the turn turns out to belong to the prompt before the last."""
        key = files.digest(opened_by)
        if len(self.prompts) != 2:
            return False
        before_last, last = self.prompts
        if key != before_last or key == last:
            return False
        self.prompts = [key]
        return True

    def queue_seen(self, *, waiting: bool) -> None:
        self.has_queued = waiting

    def schedule_seen(self, prompts: list[str]) -> None:
        self.scheduled = [files.digest(prompt.strip()) for prompt in prompts[:100]]

    def is_scheduled(self, prompt: str) -> bool:
        return files.digest(prompt.strip()) in self.scheduled

    def command_ended(self, command: str, *, failed: bool) -> bool:
        """Returns whether it had failed before."""
        key = files.digest(command)
        had_failed = key in self.failing
        if had_failed:
            self.failing.remove(key)
        if failed:
            self.failing = [*self.failing, key][-_REMEMBERED_FAILURES:]
        return had_failed
