"""Looking things up in a transcript's past, which a quiet step has no need to do."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from typing import Any

from memory_harness.hosts.transcripts import MAX_LOOK_BACK, Transcript
from memory_harness.system import platform
from memory_harness.text.fastjson import load_object

Row = dict[str, Any]
_LAG_SECONDS = 0.5
UUID = "(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def first_rows(path: str, cue: bytes, end: int = MAX_LOOK_BACK) -> Iterator[Row]:
    """The rows of a JSON Lines file that contain the cue, oldest first, up to the byte `end`."""
    try:
        descriptor = platform.open_regular(path)
    except OSError:
        return
    with open(descriptor, "rb") as file:
        left = end
        while line := file.readline(left):
            left -= len(line)
            if cue in line and (row := load_object(line)):
                yield row


def first_row(path: str) -> Row:
    return next(first_rows(path, b""), {})


def rows_about(path: str, call_id: str) -> Iterator[Row]:
    """The rows that name the call, newest first."""
    return Transcript(path).rows(call_id.encode("utf-8", "replace"))


def awaited(path: str, call_id: str, is_wanted: Callable[[Row], bool]) -> Row:
    """A row about the call that the host may have yet to write. Empty if it does not come."""
    deadline = time.monotonic() + _LAG_SECONDS
    while call_id and os.path.isfile(path):
        row = next(filter(is_wanted, rows_about(path, call_id)), {})
        if row or time.monotonic() > deadline:
            return row
        time.sleep(0.02)
    return {}
