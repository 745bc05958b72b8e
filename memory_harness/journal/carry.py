"""What one session's journal passes on to the next session, and to another worktree."""

from __future__ import annotations

import time

from memory_harness.events import Event
from memory_harness.journal import choice, current, entries, sentences
from memory_harness.journal.choice import Message
from memory_harness.journal.entry import CONTEXT, DOUBTFUL, OPEN, Entry
from memory_harness.journal.story import Story, Words
from memory_harness.project.project import Project
from memory_harness.session import lookup, trail
from memory_harness.session.session import Session
from memory_harness.state import kinds
from memory_harness.state.store import Store
from memory_harness.text import display
from memory_harness.work.tracker import peek
from memory_harness.work.work import Work

_ROOM = 6_000
_SESSIONS_LOOKED_AT = 5
_DOUBTFUL_WEIGHT = -2


def standing(story: Story, *, with_request: bool = False) -> list[Entry]:
    """The user's words that may hold an instruction and, if asked for, the request in hand.

    Each is whole and comes with its job, because a sentence by itself would pass for a rule.
    """
    in_hand = story.request_in_hand() if with_request else []
    abouts: dict[Words, str] = {}  # Those that are passed on, with the `about` that each gets.
    for words in story.words:
        if words in in_hand:
            abouts[words] = OPEN if words.state == "open" else CONTEXT
        elif with_request and _belongs_to_open_turn(words):
            abouts[words] = words.entry.about
        elif _may_stand(words):
            abouts[words] = _about_once_finished(words)

    jobs = story.jobs()
    job_ids = {}
    for words in list(abouts):
        job_ids[words] = " ".join(job.entry.id for job in jobs[words])
        for job in jobs[words]:
            abouts.setdefault(job, DOUBTFUL)  # It is passed on only for the sake of these words.

    passed_on = []
    for words in story.words:
        if words in in_hand and words.in_reply_to:
            passed_on.append(Entry("reply", words.in_reply_to))
        if words in abouts:
            passed_on.append(words.entry.changed(about=abouts[words], jobs=job_ids.get(words, "")))
    return passed_on


def _belongs_to_open_turn(words: Words) -> bool:
    """Whether it is an answer, a rejection or an approval in the turn that has not ended."""
    return not (words.is_request or words.is_past or words.entry.kind == "compact")


def _may_stand(words: Words) -> bool:
    entry = words.entry
    if entry.kind == "compact":  # It was for one summary.
        return False
    if words.is_request and entry.about == DOUBTFUL:  # It has been passed on once already.
        return False
    if entry.kind == "answer" and sentences.goes_on_with(entry.text, ""):
        return False
    return any(choice.standing(entry.text))


def _about_once_finished(words: Words) -> str:
    if not words.is_request:
        return words.entry.about
    # Plain words that name no job, but that the agent met with an edit, were probably a job.
    cut = sentences.cut(words.entry.text)
    if words.led_to_work and all(sentence.may_stand and not sentence.is_firm for sentence in cut):
        return DOUBTFUL
    return ""


def weight(entry: Entry) -> int:
    return _DOUBTFUL_WEIGHT if entry.about == DOUBTFUL else 0


def inherited(project: Project, event: Event, work: Work | None = None) -> list[Entry]:
    """What a session that begins now takes over. This changes nothing.

    Without the session's `work`, it may have to look at the tree.
    """
    if not project.config.bundle.requests or event.source not in ("clear", "startup", ""):
        return []
    cleared = event.source == "clear"
    others = [other for other in lookup.recent(project.store) if other.id != event.session]
    if cleared:
        previous = lookup.cleared_by(others, event.pid)
    else:
        previous = _last_on_branch(project, others, work)
    # Only a session that ran on this machine has a trail, so a planted journal is never believed.
    if previous is None or not trail.project_of(previous.id):
        return []

    story = Story(current.for_session(project, previous))
    is_unfinished = story.is_unfinished
    if is_unfinished and cleared:  # The user may have changed branch in between.
        is_unfinished = _branch_of(project.store, previous) == _branch_now(project, work)
    if not (is_unfinished or cleared or previous.coverage.stale):
        return []
    passed_on = _fitted(_unexpired(standing(story, with_request=is_unfinished)))
    if is_unfinished:
        passed_on += _plan_and_todos(story)
    return [
        entry.changed(origin=entry.origin or entry.copied_from or previous.id)
        for entry in passed_on
    ]


def _plan_and_todos(story: Story) -> list[Entry]:
    still_open = []
    if story.plan and (story.plan_is_open or story.todos):
        still_open.append(story.plan)
    if story.todos:
        still_open.append(Entry("todos", "\n".join(story.todos)))
    return still_open


def _unexpired(journal: list[Entry]) -> list[Entry]:
    """An old job stays for as long as newer words need it."""
    oldest = display.timestamp(time.time() - kinds.SESSION_SECONDS)
    fresh = [entry for entry in journal if entry.time >= oldest]
    needed = {job for entry in fresh for job in entry.jobs.split()}
    return [entry for entry in journal if entry.time >= oldest or entry.id in needed]


def _fitted(journal: list[Entry]) -> list[Entry]:
    story = Story(journal)
    users = [words.entry for words in story.words]
    messages = [
        Message(entry.text, keeps_opening=entry.about in (OPEN, CONTEXT), weight=weight(entry))
        for entry in users
    ]
    texts = choice.choose(choice.with_jobs(story, messages), _ROOM)
    chosen = {entry.id: text for entry, text in zip(users, texts, strict=True)}
    fitted = [entry.changed(text=chosen.get(entry.id, entry.text)) for entry in journal]
    return [entry for entry in fitted if entry.text]


def _branch_now(project: Project, work: Work | None) -> str:
    return (work or peek(project, None)).tree.branch


def _branch_of(store: Store, session: Session) -> str:
    """Where its agent last worked. The checkout may have been switched before the session ended."""
    return session.conversation.journal.branch or Work.load(store, session.id).tree.branch


def _last_on_branch(project: Project, others: list[Session], work: Work | None) -> Session | None:
    """The last session on the branch to have ended, unless a live one has taken over from it."""
    store = project.store
    ids = set(entries.session_ids(project))
    taken_over_at = 0.0
    spoke = [o for o in others if o.id in ids]
    spoke = sorted(spoke, key=lambda other: -other.seen)[:_SESSIONS_LOOKED_AT]
    if not spoke:
        return None
    branch = _branch_now(project, work)
    for other in spoke:
        if other.ended == "moved" or _branch_of(store, other) != branch:
            continue
        if not other.is_live():
            return other if other.seen > taken_over_at else None
        taken_over_at = max(taken_over_at, other.started)
    return None
