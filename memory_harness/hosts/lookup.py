"""Looking things up in a transcript's past, which a quiet step has no need to do."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from memory_harness.hosts.transcripts import MAX_LOOK_BACK, Transcript
from memory_harness.system import platform
from memory_harness.text.fastjson import load_object

Row = dict[str, Any]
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
