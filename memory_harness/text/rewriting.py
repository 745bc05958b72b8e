"""Changing the text of a file that may be in any encoding."""

from __future__ import annotations

from collections.abc import Callable

from memory_harness.errors import Fault
from memory_harness.text import decoding


def text_of(data: bytes) -> str:
    try:
        return decoding.decode(data, "")
    except Fault:
        return data.decode("utf-8", "replace")


def rewritten(data: bytes, change: Callable[[str], str]) -> bytes:
    """The very same bytes if the text does not change."""
    try:
        content = decoding.decode(data, "")
    except Fault:
        # ASCII can still be found in a legacy encoding, and the other bytes are left alone.
        content = data.decode("utf-8", "surrogateescape")
        return change(content).encode("utf-8", "surrogateescape")
    changed = change(content)
    return data if changed == content else decoding.encode_like(data, changed)
