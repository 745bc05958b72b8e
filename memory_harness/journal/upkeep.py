"""Keeping a journal within its bound."""

from __future__ import annotations

from memory_harness.journal import choice, entries
from memory_harness.journal.choice import Message
from memory_harness.journal.entry import Entry
from memory_harness.journal.story import Story
from memory_harness.project.project import Project

_RECENT = 100  # Entries.
_FAILURES = 20
_ROOM_FOR_WORDS = 50_000
_LONGEST_TODO = 1_000
_SHOW_WHAT_IS_ANSWERED = ("reply", "interrupted", "delivered")


def shrink(project: Project, session_id: str) -> None:
    """Keep the latest entries, what is still open, and the best of the user's older words."""
    journal = entries.read(project, session_id)
    story = Story(journal)
    best_words = _best_words(story)
    open_ids = {failure.id for failure in story.failures[-_FAILURES:]}
    if story.plan:
        open_ids.add(story.plan.id)
    todos = story.todos
    kept: list[Entry] = []
    for number, entry in enumerate(journal):
        is_recent = number >= len(journal) - _RECENT
        if entry.id in best_words:
            kept.append(entry.changed(text=best_words[entry.id]))
        elif entry.id in open_ids or (is_recent and entry.kind in ("reply", "test", "given")):
            kept.append(entry)
        elif entry.kind in _SHOW_WHAT_IS_ANSWERED and kept and kept[-1].kind != entry.kind:
            kept.append(entry.changed(text=""))
        elif entry.kind.startswith("todo") and (is_recent or entry.text in todos):
            kept.append(entry.changed(text=entry.text[:_LONGEST_TODO]))
        elif entry.kind == "todos" and entry.text.split("\n") == todos:
            kept.append(entry)
    entries.replace(project, session_id, kept)


def _best_words(story: Story) -> dict[str, str]:
    """What to keep of the user's words, by the entry's id."""
    messages = [
        Message(words.entry.text, keeps_opening=words.state == "open") for words in story.words
    ]
    texts = choice.choose(choice.with_jobs(story, messages), _ROOM_FOR_WORDS)
    return {words.entry.id: text for words, text in zip(story.words, texts, strict=True) if text}
