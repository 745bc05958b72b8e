"""The context in use when chat recording is off, so that there is no transcript to count from.

Qwen Code 0.24.4 logs the tokens of each request, of all sessions, in one file for each month. With
its usage statistics off it does not, and only a stop's payload has a count.
"""

from __future__ import annotations

import os
import time

from memory_harness.events import Bookmark, Event
from memory_harness.hosts.transcripts import Transcript
from memory_harness.text.fastjson import count


def _path() -> str:
    """The variable is BASE/projects/NAME, wherever the client's settings have put BASE."""
    base, found, _ = os.environ.get("QWEN_CODE_PROJECT_DIR", "").rpartition("/projects/")
    return f"{base}/usage/token-usage-{time.strftime('%Y-%m')}.jsonl" if found else ""


def measure(event: Event, bookmark: Bookmark) -> None:
    event.transcript = path = _path()  # The session keeps its place in this file instead.
    log = Transcript(path, bookmark.position if bookmark.transcript == path else 0)
    if event.kind == "step":
        rows = (row for row in log.rows(event.session.encode()) if row.get("source") == "main")
        # The client's small requests of its own may be among them. With no row, 0 has the gauge
        # add an estimate to the last count.
        event.usage.tokens = max((count(row.get("totalTokens")) for row in rows), default=0)
    else:
        # Only move past the rows. One may be a compaction's request, as large as the old context.
        next(log.lines(), None)
    event.usage.position = log.position
