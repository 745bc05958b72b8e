"""The last words of earlier sessions, which a new one is given and takes into its journal."""

from __future__ import annotations

import contextlib

from memory_harness.errors import Fault
from memory_harness.events import Event
from memory_harness.journal import choice, gathering, predecessors, writing
from memory_harness.journal.entry import LAST_ANSWER, Entry
from memory_harness.journal.predecessors import Predecessor
from memory_harness.journal.ruled import Ruled
from memory_harness.journal.story import Story, Words
from memory_harness.project.project import Project
from memory_harness.work.tracker import peek

ROOM = 1_500  # Characters of quotations, the agent's included.
# What the agent's part may take even if the user's words would fill the room.
_LEAST_FOR_AN_ANSWER = 300
_LEAST_FOR_A_PLAN = 500
_NOT_WORTH_FILLING = 40


def for_new_session(project: Project, event: Event) -> list[Entry]:
    """Oldest first."""
    if not project.config.bundle.requests or event.source not in ("clear", "startup", ""):
        return []
    with contextlib.suppress(OSError, Fault):  # The next start tries again.
        gathering.gather(project)
    branch = _branch_now(project)
    earlier = predecessors.of_new_session(project, event, branch)
    if not earlier:
        return []

    chooser = _Chooser(Ruled(project), branch)
    taken: list[Entry] = []
    for predecessor in earlier:
        taken[:0] = chooser.take_from(predecessor)
        if chooser.is_full:
            break
    return taken


def _branch_now(project: Project) -> str:
    branch = project.checkout.branch_in_file() if project.checkout else ""
    return peek(project, None).tree.branch if branch is None else branch


class _Chooser:
    """It goes back session by session, and stops at the first that does not fit whole.

    So no words are given while those of a later session, which may reverse them, are left out.
    """

    def __init__(self, ruled: Ruled, branch: str) -> None:
        self._ruled = ruled
        self._branch = branch
        self._room = ROOM
        self._is_first = True
        self._has_worked_since = False  # A later session on this branch has taken over.
        self._said_later: set[tuple[str, str]] = set()
        self.is_full = False

    def take_from(self, session: Predecessor) -> list[Entry]:
        story = session.story
        is_here = session.branch == self._branch
        hands_over = is_here and not session.is_live
        self._has_worked_since |= session.is_taken_up
        texts = self._texts(story, with_open=hands_over)
        if not texts:
            self._has_worked_since |= is_here and story.has_ended_a_turn
            return []
        in_hand = story.request_in_hand() if self._is_first else []
        messages = choice.messages_of(story, texts, with_opening=in_hand)
        needed = choice.room_for_all(messages)

        agents = []
        if self._is_first:
            agents = self._agents_part(story, ROOM - needed, hands_over=hands_over)
        chosen = choice.choose(messages, self._room)
        self._room -= needed
        self.is_full = self._room < _NOT_WORTH_FILLING

        taken = self._as_entries(story, chosen) + agents
        self._is_first = False
        self._has_worked_since |= is_here and story.has_ended_a_turn
        self._said_later.update(map(_gist, texts))
        return [
            entry.changed(
                origin=entry.origin or entry.copied_from or session.id,
                branch=entry.branch or session.branch,
            )
            for entry in taken
        ]

    def _texts(self, story: Story, *, with_open: bool) -> dict[Words, str]:
        """What to give of the things said in that session, and of the jobs that they need."""
        jobs = story.jobs()
        allowed = {words for words in story.words if with_open or not words.is_unfinished}
        wanted = set()
        for words in allowed:
            is_its_own = not words.entry.origin and words.entry.kind != "compact"
            is_news = _gist(words) not in self._said_later
            has_its_jobs = allowed.issuperset(jobs[words])
            if is_its_own and is_news and has_its_jobs and self._ruled.left_of(words.entry):
                wanted.update([words, *jobs[words]])
        return {words: self._ruled.left_of(words.entry) for words in wanted}

    def _agents_part(self, story: Story, spare: int, *, hands_over: bool) -> list[Entry]:
        """The plan and todos that are still open, or else the last answer. They take their room."""
        unfinished = _plan_and_todos(story)
        if unfinished and hands_over and not self._has_worked_since:
            # They are kept whole for a compaction, and cut to the room that is left when shown.
            size = sum(choice.quoted_size(entry.text) for entry in unfinished)
            self._room -= min(size, max(spare, _LEAST_FOR_A_PLAN))
            return unfinished
        answer = story.last_answer
        if answer is None:
            return []
        text = writing.both_ends(answer.text, max(spare, _LEAST_FOR_AN_ANSWER) - choice.LINE_COST)
        self._room -= choice.quoted_size(text)
        return [answer.changed(text=text, about=LAST_ANSWER)]

    def _as_entries(self, story: Story, chosen: list[str]) -> list[Entry]:
        jobs = story.jobs()
        taken = []
        for words, text in zip(story.words, chosen, strict=True):
            if not text:
                continue
            entry = words.entry.changed(text=text, jobs=" ".join(j.entry.id for j in jobs[words]))
            if words.is_request:
                is_passed_over = words.state == "open" and self._has_worked_since
                entry = entry.changed(about="inherited" if is_passed_over else words.state)
            if words.in_reply_to:
                taken.append(Entry("reply", words.question))
            taken.append(entry)
        return taken


def _gist(words: Words) -> tuple[str, str]:
    return words.entry.text, words.question


def _plan_and_todos(story: Story) -> list[Entry]:
    still_open = []
    if story.plan and (story.plan_is_open or story.todos):
        still_open.append(story.plan)
    if story.todos:
        still_open.append(Entry("todos", "\n".join(story.todos)))
    return still_open
