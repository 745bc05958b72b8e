"""Every way of recognising a secret, taken together."""

from __future__ import annotations

from memory_harness.text.secrets import formats, named, places
from memory_harness.text.secrets.vocabulary import Vocabulary


def in_text(content: str, *, is_code: bool = False) -> list[tuple[int, int]]:
    """The start and end of each secret, in order."""
    # This is the one letter whose lower case is longer, which would shift every position.
    lowered = content.replace("İ", "I").lower()
    vocabulary = Vocabulary(lowered)
    return _joined(
        [
            *formats.find(content, vocabulary),
            *places.find(content, lowered, vocabulary),
            *named.find(content, lowered, vocabulary, is_code=is_code),
        ]
    )


def _joined(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """In order, with those that overlap or touch made one."""
    joined: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined
