"""What the model has been shown in this cycle, so that no entry is offered to it twice."""

from __future__ import annotations

import contextlib

from memory_harness.errors import Fault
from memory_harness.state.store import Store

_REMEMBERED = 200_000


def _name(session_id: str) -> str:
    return f"sessions/{session_id}.shown.json"


def text(store: Store, session_id: str) -> str:
    """On one line, with single spaces."""
    stored = store.read(_name(session_id)).get("text")
    return stored if isinstance(stored, str) else ""


def has(seen: str, words: str) -> bool:
    """A decision is offered with its id in front. The bundle has that only if the file does."""
    line = " ".join(words.split()).removeprefix("- ")
    if line.startswith("["):
        line = line.split("] ", 1)[-1]
    return line in seen


def note(store: Store, session_id: str, content: str, *, afresh: bool = False) -> None:
    before = "" if afresh else text(store, session_id)
    after = f"{before} {' '.join(content.split())}"
    with contextlib.suppress(Fault):  # Saving the session reports state that cannot be written.
        store.write(_name(session_id), {"text": after[-_REMEMBERED:]})
