"""The last words of earlier sessions, which a new one is given and takes into its journal."""

import contextlib
from typing import NamedTuple

from memory_harness.errors import Fault
from memory_harness.events import Event
from memory_harness.journal import choice, gathering, predecessors, sentences, writing
from memory_harness.journal.choice import Message
from memory_harness.journal.entry import LAST_ANSWER, Entry
from memory_harness.journal.predecessors import Predecessor
from memory_harness.journal.ruled import Ruled
from memory_harness.journal.story import Story, Words
from memory_harness.project.project import Project

ROOM = 1_500  # Characters of quotations, the agent's included.
# What the agent's part may take even if the user's words would fill the room.
_LEAST_FOR_AN_ANSWER = 300
_LEAST_FOR_A_PLAN = 500


def for_new_session(project: Project, event: Event) -> list[Entry]:
    """Oldest first."""
    if not project.config.bundle.requests or event.source not in ("clear", "startup", ""):
        return []
    with contextlib.suppress(OSError, Fault):  # The next start tries again.
        gathering.gather(project)
    earlier = predecessors.of_new_session(project, event)
    if not earlier:
        return []

    chooser = _Chooser(Ruled(project))
    for predecessor in earlier:
        chooser.take_from(predecessor)
        if chooser.is_full:
            break
    # Sessions may have overlapped, and later words win.
    in_order = sorted(chooser.quotations, key=lambda quotation: quotation.time)
    taken = [entry for quotation in in_order for entry in quotation.entries]
    return taken + chooser.closing


class _Quotation(NamedTuple):
    time: str
    entries: list[Entry]  # The user's words, with the agent's question before or answer after.


class _Chooser:
    """It goes back session by session, until one has more than fits."""

    def __init__(self, ruled: Ruled) -> None:
        self._ruled = ruled
        self._room = ROOM
        self._has_worked_since = False  # A later session on this branch has taken over.
        self._said_later: set[tuple[str, str]] = set()
        self.quotations: list[_Quotation] = []
        self.closing: list[Entry] = []  # What follows all the quotations.
        self.is_full = False

    def take_from(self, session: Predecessor) -> None:
        story = session.story
        self._has_worked_since |= session.is_taken_up
        if texts := self._texts(story, with_open=session.hands_over):
            self._quote(session, texts)
            self._said_later.update(map(_gist, texts))
        self._has_worked_since |= session.is_here and story.has_ended_a_turn

    def _texts(self, story: Story, *, with_open: bool) -> dict[Words, str]:
        """What to give of the things said in that session, and of the jobs that they need."""
        jobs = story.jobs()
        allowed = set()
        for words in story.words:
            is_forgotten = words.entry.text == sentences.GAP
            if not is_forgotten and (with_open or not words.is_unfinished):
                allowed.add(words)
        left = {words: self._ruled.left_of(words.entry) for words in allowed}
        wanted = set()
        for words in allowed:
            is_its_own = not words.entry.origin and words.entry.kind != "compact"
            is_news = _gist(words) not in self._said_later
            if jobs[words]:
                has_its_jobs = allowed.issuperset(jobs[words])
            else:
                has_its_jobs = not sentences.grants_without_a_job(words.entry.text)
            if is_its_own and is_news and has_its_jobs and left[words]:
                wanted.update([words, *jobs[words]])
        return {words: left[words] for words in wanted}

    def _quote(self, session: Predecessor, texts: dict[Words, str]) -> None:
        story = session.story
        is_the_last = not self._said_later
        in_hand = story.request_in_hand() if is_the_last else []
        messages = choice.messages_of(story, texts, with_opening=in_hand)
        needed = choice.room_for_all(messages)
        answer = None
        if is_the_last:
            answer = self._last_answer(story, spare=self._room - needed)
            if session.hands_over and not self._has_worked_since:
                self._hand_over(session, spare=self._room - needed)

        chosen = self._choose(messages)
        if chosen != [message.text for message in messages]:
            self.closing.append(session.as_origin(Entry("left-out")))
            # With more room than any sentence takes, it was only code or a log that was left out.
            self.is_full = self._room < sentences.LONG_MESSAGE

        jobs = story.jobs()
        quotations = []
        for words, text in zip(story.words, chosen, strict=True):
            if not text:
                continue
            taken = [self._as_entry(words, text, jobs[words])]
            if words.in_reply_to:
                taken.insert(0, Entry("reply", words.question))
            if answer and in_hand and words is in_hand[-1]:
                taken.append(answer)
            quotations.append(_Quotation(words.entry.time, list(map(session.as_origin, taken))))
        self.quotations[:0] = quotations

    def _choose(self, messages: list[Message]) -> list[str]:
        """`choose` can only estimate the marks at gaps, so what it gives is measured."""
        room = self._room
        while True:
            chosen = choice.choose(messages, room)
            pairs = zip(messages, chosen, strict=True)
            used = choice.room_for_all([one._replace(text=text) for one, text in pairs if text])
            if used <= self._room or not used:
                self._room -= used
                return chosen
            room -= used - self._room

    def _last_answer(self, story: Story, spare: int) -> Entry | None:
        answer = story.last_answer
        text = self._ruled.left_of(answer) if answer else ""
        if not (answer and text):
            return None
        text = writing.both_ends(text, max(spare, _LEAST_FOR_AN_ANSWER) - choice.LINE_COST)
        self._room -= choice.quoted_size(text)
        return answer.changed(text=text, about=LAST_ANSWER)

    def _hand_over(self, session: Predecessor, spare: int) -> None:
        """The plan and todos are kept whole for a compaction, and cut to their room when shown."""
        unfinished = _plan_and_todos(session.story)
        size = sum(choice.quoted_size(entry.text) for entry in unfinished)
        self._room -= min(size, max(spare, _LEAST_FOR_A_PLAN))
        self.closing += map(session.as_origin, unfinished)

    def _as_entry(self, words: Words, text: str, jobs: list[Words]) -> Entry:
        entry = words.entry.changed(text=text, jobs=" ".join(job.entry.id for job in jobs))
        if not words.is_request:
            return entry
        is_passed_over = words.state == "open" and self._has_worked_since
        return entry.changed(about="inherited" if is_passed_over else words.state)


def _gist(words: Words) -> tuple[str, str]:
    return words.entry.text, words.question


def _plan_and_todos(story: Story) -> list[Entry]:
    still_open = []
    if story.plan and (story.plan_is_open or story.todos):
        still_open.append(story.plan)
    if story.todos:
        still_open.append(Entry("todos", "\n".join(story.todos)))
    return still_open
