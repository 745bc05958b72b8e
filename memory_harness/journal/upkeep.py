"""Keeping a journal within its bound."""

from __future__ import annotations

from memory_harness.journal import choice, entries
from memory_harness.journal.choice import Message
from memory_harness.journal.story import Story

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.journal.entries import Entry
    from memory_harness.project.store import Store


_RECENT = 100
_MARKS = ("reply", "interrupted", "delivered")  # They say which requests are answered.
_ROOM = 50_000


def shrink(store: Store, session_id: str) -> None:
    """Keep the latest rows, what is still open, and the best of the user's older words."""
    found = entries.read(store, session_id)
    story = Story(found)
    messages = [Message(s.entry.text, opens=s.state == "open") for s in story.words]
    texts = choice.choose(choice.with_jobs(story, messages), _ROOM)
    words = {said.entry.id: text for said, text in zip(story.words, texts, strict=True) if text}
    open_ids = {entry.id for entry in (*story.failures[-20:], story.plan) if entry}
    kept: list[Entry] = []
    for number, entry in enumerate(found):
        recent = number >= len(found) - _RECENT
        if entry.id in words:
            kept.append(entry.changed(text=words[entry.id]))
        elif entry.id in open_ids or (recent and entry.kind in ("reply", "test", "given")):
            kept.append(entry)
        elif entry.kind in _MARKS and kept and kept[-1].kind != entry.kind:
            kept.append(entry.changed(text=""))
        elif entry.kind.startswith("todo") and (recent or entry.text in story.todos):
            kept.append(entry.changed(text=entry.text[:1_000]))
        elif entry.kind == "todos" and story.todos and entry.text.split("\n") == story.todos:
            kept.append(entry)
    entries.replace(store, session_id, kept)
