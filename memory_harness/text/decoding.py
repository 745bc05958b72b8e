"""Turning the user's bytes into text, and back."""

from __future__ import annotations

import codecs
import json
import re

from memory_harness.errors import Fault

_MARK = "\ufeff"
_LINE = r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+"
# No text has these. The second is a line break of UTF-16, read in the wrong byte order.
_NOT_TEXT = ("\0", "\u0a00")


def decode(data: bytes, name: str) -> str:
    """UTF-8, 16 or 32, with plain newlines. Guessing a legacy encoding would garble silently."""
    try:
        decoded = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Fault(f"{name} is not UTF-8 (line {line}). Save it as UTF-8.") from None
    if any(character in decoded for character in _NOT_TEXT):
        raise Fault(f"{name} holds binary data. Save it as UTF-8 text.")
    return decoded.lstrip(_MARK).replace("\r\n", "\n").replace("\r", "\n")


def _codec_of(original: bytes) -> str:
    """One that keeps the file's byte order, and treats its mark as a character like any other."""
    codec = json.detect_encoding(original).removesuffix("-sig")
    if codec in ("utf-16", "utf-32"):
        codec += "-le" if original.startswith(codecs.BOM_LE) else "-be"
    return codec


def encode_like(original: bytes, content: str) -> bytes:
    """`content` in the encoding and line endings of the file that it replaces."""
    codec = _codec_of(original)
    before = original.decode(codec, "replace")
    if "\r\n" in before:
        content = content.replace("\n", "\r\n")
    if before.startswith(_MARK):
        content = _MARK + content
    return content.encode(codec, "replace")


def amended(original: bytes, content: str) -> bytes:
    """As `encode_like`, but lines before and after the change keep their endings, even if mixed."""
    codec = _codec_of(original)
    before = original.decode(codec)
    body = before.lstrip(_MARK)
    as_saved = re.findall(_LINE, body)
    old = [re.sub(r"\r\n?", "\n", line) for line in as_saved]
    new = re.findall(_LINE, content)
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    ending = re.search(r"\r\n?|\n", body)
    middle = "".join(new[head : len(new) - tail]).replace("\n", ending[0] if ending else "\n")
    mark = before.removesuffix(body)
    pieces = [mark, *as_saved[:head], middle, *as_saved[len(as_saved) - tail :]]
    return "".join(pieces).encode(codec)


def _shared(one: list[str], other: list[str]) -> int:
    """How many lines the two begin with alike."""
    shorter = min(len(one), len(other))
    return next((n for n in range(shorter) if one[n] != other[n]), shorter)


def conflict(content: str, name: str) -> str:
    """What to say if the text holds a merge conflict."""
    at = f"\n{content}".find("\n<<<<<<< ")
    if at < 0 or "\n>>>>>>> " not in content:
        return ""
    line = content.count("\n", 0, at) + 1
    return f"{name} has a merge conflict (line {line}). Resolve it."
