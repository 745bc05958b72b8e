"""Turning the user's bytes into text, and back."""

from __future__ import annotations

from memory_harness.errors import Fault

# Up to a space or line break of two or four bytes, but never past a line break of one.
_TO_FIRST_GAP = rb"(?s)(?:(?!\n[\0-M]|[\0-M]\n)..)*?(?=\0\0\0[\n ]|[\n ]\0|\0[\n ])"


def _codec(data: bytes) -> str:
    """UTF-8, 16 or 32. The library needs an ASCII character first, so it is shown the first gap."""
    import json  # Hooks decode only a file that has changed.
    import re

    gap = re.match(_TO_FIRST_GAP, data[:4000])
    return json.detect_encoding(data[gap.end() if gap else 0 :])


def decode(data: bytes, name: str) -> str:
    """Text with plain newlines. Legacy encodings are refused: guessing one garbles silently."""
    try:
        decoded = data.decode(_codec(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Fault(f"{name} is not UTF-8 (line {line}). Save it as UTF-8.") from None
    if "\0" in decoded:
        raise Fault(f"{name} holds binary data. Save it as UTF-8 text.")
    return decoded.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def encode_like(original: bytes, content: str) -> bytes:
    """`content` in the encoding and line endings of the file that it replaces."""
    codec = _codec(original)
    before = original.decode(codec, "replace")
    content = content.replace("\n", "\r\n") if "\r\n" in before else content
    return ("\ufeff" * before.startswith("\ufeff") + content).encode(codec, "replace")


def amended(original: bytes, content: str) -> bytes:
    """As `encode_like`, but lines before and after the change keep their endings, even if mixed."""
    import re

    codec = _codec(original)
    before = original.decode(codec)
    body = before.lstrip("\ufeff")
    raw, new = (re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text) for text in (body, content))
    old = [re.sub(r"\r\n?", "\n", line) for line in raw]
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    ending = re.search(r"\r\n?|\n", body)
    middle = "".join(new[head : len(new) - tail]).replace("\n", ending[0] if ending else "\n")
    mark = before.removesuffix(body)
    return "".join([mark, *raw[:head], middle, *raw[len(raw) - tail :]]).encode(codec)


def _shared(one: list[str], other: list[str]) -> int:
    """How many lines the two begin with alike."""
    shorter = min(len(one), len(other))
    return next((n for n in range(shorter) if one[n] != other[n]), shorter)


def conflict(content: str, name: str) -> str:
    """What to say if the text holds a merge conflict."""
    at = f"\n{content}".find("\n<<<<<<< ")
    if at < 0 or "\n>>>>>>> " not in content:
        return ""
    return f"{name} has a merge conflict (line {content.count(chr(10), 0, at) + 1}). Resolve it."
