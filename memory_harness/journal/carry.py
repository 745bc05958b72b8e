"""What one session's journal passes on to the next session, and to another worktree."""

from __future__ import annotations

import time

from memory_harness.journal import choice, entries, sentences
from memory_harness.journal.choice import Message
from memory_harness.journal.entries import REQUESTS, Entry
from memory_harness.journal.story import Story
from memory_harness.session import expiry, trail
from memory_harness.session import session as sessions
from memory_harness.text import display
from memory_harness.work.tracker import peek
from memory_harness.work.work import Work

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event
    from memory_harness.project.project import Project
    from memory_harness.project.store import Store
    from memory_harness.session.session import Session


DOUBTFUL = "doubtful"  # It is passed on once, and ranks last.
_ROOM = 6_000
_LOOKED_AT = 5


def standing(story: Story, *, with_request: bool = False) -> list[Entry]:
    """The instructions that may still bind and, if asked for, the request in hand, whole."""
    in_hand, found = story.request_in_hand() if with_request else [], []
    for said in story.words:
        entry = said.entry
        if said in in_hand:
            found += [Entry("reply", said.in_reply_to)] * bool(said.in_reply_to)
            about = "open" if said.state == "open" else "context"
            found.append(entry.changed(kind="prompt", about=about))
        elif said.is_request and entry.about != DOUBTFUL:
            text = choice.standing(entry.text)
            # Plain words that the agent met with an edit were more likely a job than a rule.
            plain = said.led_to_work and not any(s.is_firm for s in sentences.cut(text))
            doubtful = plain and text == entry.text
            found.append(entry.changed(kind="prompt", text=text, about=DOUBTFUL * doubtful))
        elif entry.kind not in (*REQUESTS, "compact"):  # The last was for one summary.
            whole = with_request and not said.is_past
            text = entry.text if whole else choice.standing(entry.text)
            assents = not whole and entry.kind == "answer" and sentences.goes_on_with(text, "")
            found.append(entry.changed(text="" if assents else text))
    return [entry for entry in found if entry.text]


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
    story = Story(entries.read(project.store, old.id, old.conversation))
    unfinished = story.is_unfinished or (old.coverage.stale and not cleared)
    if not (unfinished or cleared):
        return []
    oldest = display.timestamp(time.time() - expiry.KEPT_SECONDS)
    found = [e for e in standing(story, with_request=story.is_unfinished) if e.time >= oldest]
    texts = choice.choose(
        [Message(e.text, opens=e.about in ("open", "context"), weight=weight(e)) for e in found],
        _ROOM,
    )
    found = [entry.changed(text=text) for entry, text in zip(found, texts, strict=True) if text]
    if story.is_unfinished:
        found += [story.plan] if story.plan and (story.plan_is_open or story.todos) else []
        found += [Entry("todos", "\n".join(story.todos))] * bool(story.todos)
    return [entry.changed(origin=entry.origin or old.id) for entry in found]


def _last_on(project: Project, others: list[Session], work: Work | None) -> Session | None:
    """The last session on the branch to have ended, unless a live one has taken over from it."""
    store = project.store
    ids, taken_over_at = set(entries.session_ids(store)), 0.0
    spoke = [o for o in others if o.id in ids or o.conversation.first_request]
    spoke = sorted(spoke, key=lambda other: -other.seen)[:_LOOKED_AT]
    wanted = (work or peek(project, None)).tree.branch if spoke else ""
    for other in spoke:
        if other.ended == "moved" or Work.load(store, other.id).tree.branch != wanted:
            continue
        if not other.is_live():
            return other if other.seen > taken_over_at else None
        taken_over_at = max(taken_over_at, other.started)
    return None


def follow(source: Store, project: Project, session_id: str) -> None:
    """The words belong to the conversation. A copy stays, as the worktree may be thrown away."""
    if project.config.bundle.requests and (found := entries.read(source, session_id)):
        entries.replace(project.store, session_id, found)
