"""What one session's journal passes on to the next session, and to another worktree."""

from __future__ import annotations

import time

from memory_harness.journal import choice, current, entries, sentences
from memory_harness.journal.choice import Message
from memory_harness.journal.entries import Entry
from memory_harness.journal.story import Story
from memory_harness.session import session as sessions
from memory_harness.session import trail
from memory_harness.state import kinds
from memory_harness.text import display
from memory_harness.work.tracker import peek
from memory_harness.work.work import Work

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event
    from memory_harness.journal.story import Words
    from memory_harness.project.project import Project
    from memory_harness.project.store import Store
    from memory_harness.session.session import Session


DOUBTFUL = "doubtful"  # It is passed on once, and ranks last.
_ROOM = 6_000
_LOOKED_AT = 5


def standing(story: Story, *, with_request: bool = False) -> list[Entry]:
    """The messages that may hold an instruction and, if asked for, the request in hand.

    Each is whole and comes with its job: a sentence by itself would pass for a rule.
    """
    in_hand = story.request_in_hand() if with_request else []
    chosen: dict[Words, str] = {}  # With what its row is to be about.
    for said in story.words:
        if said in in_hand:
            chosen[said] = "open" if said.state == "open" else "context"
        elif with_request and not (said.is_request or said.is_past or said.entry.kind == "compact"):
            chosen[said] = said.entry.about
        elif _may_stand(said) and said.is_request:
            chosen[said] = DOUBTFUL if _was_more_likely_a_job(said) else ""
        elif _may_stand(said):
            chosen[said] = said.entry.about
    jobs = story.jobs()
    ties = {said: " ".join(job.entry.id for job in jobs[said]) for said in chosen}
    for said in ties:
        for job in jobs[said]:
            chosen.setdefault(job, DOUBTFUL)  # It goes on only with what it is there for.

    found = []
    for said in story.words:
        if said in in_hand and said.in_reply_to:
            found.append(Entry("reply", said.in_reply_to))
        if said in chosen:
            found.append(said.entry.changed(about=chosen[said], jobs=ties.get(said, "")))
    return found


def _may_stand(said: Words) -> bool:
    entry = said.entry
    if entry.kind == "compact":  # It was for one summary.
        return False
    if said.is_request and entry.about == DOUBTFUL:
        return False
    if entry.kind == "answer" and sentences.goes_on_with(entry.text, ""):
        return False
    return any(choice.standing(entry.text))


def _was_more_likely_a_job(said: Words) -> bool:
    """Plain words, with no job among them, that the agent met with an edit."""
    cut = sentences.cut(said.entry.text)
    return said.led_to_work and all(s.may_stand and not s.is_firm for s in cut)


def weight(entry: Entry) -> int:
    return -2 * (entry.about == DOUBTFUL)


def inherited(project: Project, event: Event, work: Work | None = None) -> list[Entry]:
    """What a session that begins now takes over. This changes nothing.

    Without the session's `work`, it may have to look at the tree.
    """
    cleared = event.source == "clear"
    if not (project.config.bundle.requests and event.source in ("clear", "startup", "")):
        return []
    others = [other for other in sessions.recent(project.store) if other.id != event.session]
    old = sessions.cleared_by(others, event.pid) if cleared else _last_on(project, others, work)
    # Only a session that ran on this machine has a trail, so a planted journal is never believed.
    if old is None or not trail.project_of(old.id):
        return []
    story = Story(current.of(project.store, old))
    is_open = story.is_unfinished
    if is_open and cleared:  # The user may have changed branch in between.
        is_open = _branch_of(project.store, old) == (work or peek(project, None)).tree.branch
    if not (is_open or cleared or old.coverage.stale):
        return []
    found = _fitted(standing(story, with_request=is_open))
    if is_open and story.plan and (story.plan_is_open or story.todos):
        found.append(story.plan)
    if is_open and story.todos:
        found.append(Entry("todos", "\n".join(story.todos)))
    return [entry.changed(origin=entry.origin or entry.copied_from or old.id) for entry in found]


def _fitted(found: list[Entry]) -> list[Entry]:
    """A job is as old as the words that it comes with."""
    oldest = display.timestamp(time.time() - kinds.SESSION_SECONDS)
    needed = {name for entry in found if entry.time >= oldest for name in entry.jobs.split()}
    found = [entry for entry in found if entry.time >= oldest or entry.id in needed]
    story = Story(found)
    messages = [
        Message(s.entry.text, opens=s.entry.about in ("open", "context"), weight=weight(s.entry))
        for s in story.words
    ]
    texts = choice.choose(choice.with_jobs(story, messages), _ROOM)
    shown = {said.entry.id: text for said, text in zip(story.words, texts, strict=True)}
    fitted = (entry.changed(text=shown.get(entry.id, entry.text)) for entry in found)
    return [entry for entry in fitted if entry.text]


def _branch_of(store: Store, session: Session) -> str:
    """Where its agent last worked. The checkout may have been switched before the session ended."""
    return session.conversation.journal.branch or Work.load(store, session.id).tree.branch


def _last_on(project: Project, others: list[Session], work: Work | None) -> Session | None:
    """The last session on the branch to have ended, unless a live one has taken over from it."""
    store = project.store
    ids = set(entries.session_ids(store))
    taken_over_at = 0.0
    spoke = [o for o in others if o.id in ids or o.conversation.first_request]
    spoke = sorted(spoke, key=lambda other: -other.seen)[:_LOOKED_AT]
    wanted = (work or peek(project, None)).tree.branch if spoke else ""
    for other in spoke:
        if other.ended == "moved" or _branch_of(store, other) != wanted:
            continue
        if not other.is_live():
            return other if other.seen > taken_over_at else None
        taken_over_at = max(taken_over_at, other.started)
    return None


def follow(source: Store, project: Project, session_id: str) -> None:
    """The words belong to the conversation. A copy stays, as the worktree may be thrown away."""
    if project.config.bundle.requests:
        entries.replace(project.store, session_id, entries.read(source, session_id))
