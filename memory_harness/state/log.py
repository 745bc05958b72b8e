"""The event log: one JSON object a line."""

from __future__ import annotations

import os
import time

from memory_harness import fastjson, files, text
from memory_harness.store import VERSION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.store import Store

NAME = "events.jsonl"
OLDER = "events.1.jsonl"
MAX_BYTES = 2 * 1024 * 1024


def append(store: Store, session: str, event: str, tokens: int, verdict: str, reason: str) -> None:
    row = {
        "version": VERSION,
        "time": text.timestamp(time.time()),
        "session": session,
        "event": event,
        "tokens": tokens,
        "verdict": verdict,
        "reason": text.clip(reason, 500),
    }
    line = (fastjson.dumps(row) + "\n").encode()
    path = store.writable(NAME)
    descriptor = files.open_regular(path, os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW)
    try:
        size = os.fstat(descriptor).st_size
        if size and os.pread(descriptor, 1, size - 1) != b"\n":
            line = b"\n" + line  # A full disk tore the last row; it must not take this one along.
        os.write(descriptor, line)  # One appending write cannot interleave with another.
    finally:
        os.close(descriptor)
    if size > MAX_BYTES:
        with store.lock("events"):
            if os.path.exists(path) and os.path.getsize(path) > MAX_BYTES:
                os.replace(path, store.path(OLDER))
