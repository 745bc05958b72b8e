"""Reading the rows that a transcript has gained. Every step does, so it reads little."""

from __future__ import annotations

import os

from memory_harness.system import platform
from memory_harness.text.fastjson import load_object

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from memory_harness.events import Bookmark

MAX_LOOK_BACK = 16 * 1024 * 1024
_CHUNK = 32 * 1024


class Transcript:
    """What a JSON Lines file has gained since `position`, newest first.

    Reading moves `position` past the last whole line. A line that has no newline yet is still
    being written, and is read again next time.
    """

    def __init__(self, path: str, position: int = 0, until: int | None = None) -> None:
        self.path = path
        self.until = until
        self.position = position

    def rows(self, *cues: bytes) -> Iterator[dict[str, Any]]:
        """Only rows that contain a cue are parsed, as others can be megabytes long."""
        for line in self.lines():
            if has_cue(line, cues) and (row := load_object(line)):
                yield row

    def lines(self) -> Iterator[bytes]:
        try:
            descriptor = platform.open_regular(self.path)
        except OSError:
            return
        try:
            yield from self._lines_of(descriptor)
        finally:
            os.close(descriptor)

    def _lines_of(self, descriptor: int) -> Iterator[bytes]:
        end = os.fstat(descriptor).st_size
        if self.until is not None:
            end = min(end, self.until)
        if self.position > end:  # The file was cut short.
            self.position = 0
        self.position = floor = max(self.position, end - MAX_LOOK_BACK)
        pieces: list[bytes] = []  # The end of a line whose beginning is in an earlier chunk.
        while end > floor:
            start = max(floor, end - _CHUNK)
            chunk = platform.read_at(descriptor, start, end)
            first, *lines = chunk.split(b"\n")
            if lines:
                self.position = max(self.position, start + chunk.rfind(b"\n") + 1)
                lines[-1] += b"".join(pieces)
                pieces = []
                yield from reversed(lines)
            pieces.insert(0, first)
            end = start
        yield b"".join(pieces)


def has_cue(line: bytes, cues: tuple[bytes, ...]) -> bool:
    return any(cue in line for cue in cues)


def rows_since(bookmark: Bookmark, *cues: bytes) -> list[dict[str, Any]]:
    """Oldest first. A first reading gives none, as it would take in a resumed session's past."""
    if bookmark.position == 0:
        return []
    return list(Transcript(bookmark.transcript, bookmark.position).rows(*cues))[::-1]


def follows_prompt_with(bookmark: Bookmark, *cues: bytes) -> bool:
    """Whether the last event was a prompt, and a row since then contains a cue."""
    rows = Transcript(bookmark.transcript, bookmark.position).rows(*cues)
    return bookmark.after_prompt and any(rows)


def was_cut_short(bookmark: Bookmark) -> bool:
    """A transcript that was cut is read from its beginning, and old rows would pass for new."""
    try:
        return os.path.getsize(bookmark.transcript) < bookmark.position
    except OSError:
        return False
