"""The event log: one JSON object a line."""

from __future__ import annotations

import time

from memory_harness.state.store import LOG_BYTES, VERSION
from memory_harness.text import fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.session.session import Session
    from memory_harness.state.store import Store

NAME = "events.jsonl"
OLDER = "events.1.jsonl"
MAX_BYTES = LOG_BYTES


def append(store: Store, session: str, event: str, tokens: int, verdict: str, reason: str) -> None:
    if reason:  # The row that a quiet step logs has none, and masking is costly to import.
        from memory_harness.text import display

        reason = display.clip(reason, 500)
    row = {
        "version": VERSION,
        "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "session": session,
        "event": event,
        "tokens": tokens,
        "verdict": verdict,
        "reason": reason,
    }
    if store.append(NAME, fastjson.dumps(row)) > MAX_BYTES:
        with store.lock("events"):
            if len(store.read_bytes(NAME) or b"") > MAX_BYTES:  # Another hook may have been first.
                store.rename(NAME, OLDER)


def append_rows(store: Store, session: Session, event: str, rows: list[tuple[str, str]]) -> None:
    for verdict, reason in rows:
        append(store, session.id, event, session.conversation.cycle.tokens, verdict, reason)
