"""Turning users' bytes into text, and any text into something safe and short to show."""

from __future__ import annotations

import time

from memory_harness.errors import Fault
from memory_harness.redact import redact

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


def printable(content: str) -> str:
    """Without control characters, which a terminal would obey, or lone surrogates."""
    controls = [*range(9), *range(11, 32), *range(127, 160), *range(0x202A, 0x202F)]
    return content.encode("utf-8", "replace").decode().translate(dict.fromkeys(controls))


def inert(content: str) -> str:
    """Printable, and unable to close or forge the tags in which hosts wrap their own words."""
    content = printable(content)
    for tag in ("system-reminder", "hook_context", "hook_prompt", "task-notification"):
        content = content.replace(f"<{tag}", f"({tag}").replace(f"</{tag}", f"(/{tag}")
    return content


def clip(content: str, length: int) -> str:
    """On one line, and at most `length` characters long. Masked first: half a secret is missed."""
    line = " ".join(redact(content[: length * 20 + 4_000]).split())
    return line if len(line) <= length else line[: length - 1] + "…"


def path_name(path: str) -> str:
    """A file name that cannot pass for a new line or for two names."""
    shown = path if len(path) <= 160 else "…" + path[-159:]
    return shown if shown.isprintable() and "," not in shown else repr(shown)


def quoted(word: str) -> str:
    """As one word of a shell command. `shlex.quote` would import `re`."""
    plain = word.isascii() and all(c.isalnum() or c in "_-./" for c in word)
    return word if word and plain else "'" + word.replace("'", "'\\''") + "'"


def path_list(paths: list[str], most: int = 12) -> str:
    shown = ", ".join(path_name(path) for path in paths[:most])
    return shown + (f" and {len(paths) - most:,} more" if len(paths) > most else "")


def timestamp(moment: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))


def age(moment: float) -> str:
    seconds = time.time() - moment
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            number = int(seconds // length)
            return f"{number} {unit}{'s' * (number > 1)} ago"
    return "just now"
