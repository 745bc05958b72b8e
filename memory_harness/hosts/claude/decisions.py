"""The decisions of the user's that reach no hook of Claude Code's, but are in its transcript."""

from __future__ import annotations

from memory_harness.events import Bookmark, Event
from memory_harness.hosts.claude import declines, forks, rows, words


def add_to(event: Event, bookmark: Bookmark) -> None:
    new_rows = rows.starts_and_decisions(bookmark)
    event.declined[:0] = declines.in_rows(new_rows, bookmark, event.turn_id)
    if not bookmark.position:
        new_rows = forks.without_history(new_rows, event)
    event.for_journal[:0] = words.in_rows(new_rows)
