"""When the row of a call was written. Claude Code's transcript lags behind its hooks.

A step that has changed a file loads this module, so it imports nothing costly.
"""

from __future__ import annotations

import time
from datetime import datetime

from memory_harness.events import Bookmark
from memory_harness.hosts.claude import rows
from memory_harness.hosts.transcripts import Transcript
from memory_harness.text.fastjson import table, tables, text

_LAG_SECONDS = 0.3


def wait_for_last_step(bookmark: Bookmark) -> None:
    """An automatic compaction is judged by the last step's row, which can lag by 75 ms."""
    awaited = set(bookmark.awaited)
    deadline = time.monotonic() + _LAG_SECONDS
    while awaited and time.monotonic() < deadline:
        if awaited.intersection(rows.usage(bookmark.transcript, bookmark.position).calls):
            return
        time.sleep(0.01)


def asked_at(transcript: str, call_id: str, since: float) -> float:
    for row in Transcript(transcript).rows(b'"tool_use"'):
        moment = _seconds(text(row.get("timestamp")))
        if moment < since:  # The call's row has yet to be written.
            break
        content = tables(table(row.get("message")).get("content"))
        if any(block.get("id") == call_id for block in content):
            return moment
    return 0.0


def _seconds(timestamp: str) -> float:
    try:
        return datetime.fromisoformat(timestamp).timestamp()
    except ValueError:
        return 0.0
