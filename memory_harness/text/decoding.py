"""Turning the user's bytes into text, and back."""

from __future__ import annotations

from memory_harness.errors import Fault

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_MARKS = (
    (b"\xff\xfe\x00\x00", "utf-32-le"),
    (b"\x00\x00\xfe\xff", "utf-32-be"),
    (b"\xff\xfe", "utf-16-le"),
    (b"\xfe\xff", "utf-16-be"),
    (b"\xef\xbb\xbf", "utf-8"),
)


def _encoding(data: bytes) -> tuple[bytes, str]:
    for mark, codec in _MARKS:
        if data.startswith(mark):
            return mark, codec
    even, odd = data[0:4000:2].count(0), data[1:4000:2].count(0)
    if abs(even - odd) * 20 > min(len(data), 4000):
        return b"", "utf-16-le" if odd > even else "utf-16-be"
    return b"", "utf-8"


def decode(data: bytes, name: str) -> str:
    """Text with plain newlines. Legacy encodings are refused: guessing one garbles silently."""
    mark, codec = _encoding(data)
    try:
        decoded = data[len(mark) :].decode(codec)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Fault(f"{name} is not UTF-8 (line {line}). Save it as UTF-8.") from None
    if "\0" in decoded:
        raise Fault(f"{name} holds binary data. Save it as UTF-8 text.")
    return decoded.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def encode_like(original: bytes, content: str) -> bytes:
    """`content` in the encoding and line endings of the file that it replaces."""
    mark, codec = _encoding(original)
    if "\r\n".encode(codec) in original:
        content = content.replace("\n", "\r\n")
    return mark + content.encode(codec, "replace")


def conflict(content: str, name: str) -> str:
    """What to say if the text holds a merge conflict."""
    at = f"\n{content}".find("\n<<<<<<< ")
    if at < 0 or "\n>>>>>>> " not in content:
        return ""
    return f"{name} has a merge conflict (line {content.count(chr(10), 0, at) + 1}). Resolve it."
