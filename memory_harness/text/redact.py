"""Finding and hiding secrets in whatever the harness stores, says or commits."""

from __future__ import annotations

from memory_harness.text.secrets import formats, named, paths, places
from memory_harness.text.secrets.values import MASK

__all__ = ["MASK", "in_json", "redact", "secret_lines"]

_SHORTEST = 8  # No text that is shorter has both a secret and what shows it to be one.
_PASSES = 4


def redact(content: str) -> str:
    """`content` with each secret masked and its line breaks kept, so line numbers hold."""
    # A mask can bare what stood against it, which would otherwise wait for the next reader.
    for _ in range(_PASSES):
        spans = _find(content)
        if not spans:
            break
        content = _masked(content, spans)
    return content


def in_json(value: object, key: str = "") -> object:
    """A JSON value with each string in it masked. `key` is the name that the value stands under."""
    if isinstance(value, dict):
        return {in_json(name): in_json(item, str(name)) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [in_json(item, key) for item in value]
    if not isinstance(value, str):
        return value
    masked = redact(value)
    if key and redact(f'{key}: "{masked}"').endswith(f': "{MASK}"'):
        return MASK
    return masked


def secret_lines(content: str, path: str = "") -> list[int]:
    """The lines, counted from 1, on which a secret begins. `path` is relative to the project.

    In source code a value without quotes is a variable. In a test, a fixture or an example, only
    a vendor's token or a private key counts.
    """
    spans = _find(content, is_code=paths.is_code(path))
    if spans and paths.holds_dummies(path):
        spans = _joined(list(formats.find(content)))
    lines = []
    line = 1
    counted_to = 0
    for start, _ in spans:
        line += content.count("\n", counted_to, start)
        counted_to = start
        lines.append(line)
    return list(dict.fromkeys(lines))


def _find(content: str, *, is_code: bool = False) -> list[tuple[int, int]]:
    if len(content) < _SHORTEST:
        return []
    # This is the one letter whose lower case is longer, which would shift every position.
    lowered = content.replace("İ", "I").lower()
    return _joined(
        [
            *formats.find(content),
            *places.find(content, lowered),
            *named.find(content, lowered, is_code=is_code),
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


def _masked(content: str, spans: list[tuple[int, int]]) -> str:
    pieces = []
    copied_to = 0
    for start, end in spans:
        pieces += [content[copied_to:start], MASK, "\n" * content.count("\n", start, end)]
        copied_to = end
    return "".join(pieces) + content[copied_to:]
