"""Finding and hiding secrets in whatever the harness stores, says or commits."""

from __future__ import annotations

from memory_harness.text.secrets import committed, search

MASK = "[redacted]"

_SHORTEST = 8  # A shorter text has no room for both a secret and its cue.
_PASSES = 4


def redact(content: str) -> str:
    """`content` with each secret masked and its line breaks kept, so that line numbers stay."""
    if len(content) < _SHORTEST:
        return content
    uncoloured = without_colours(content)
    if uncoloured != content and search.in_text(uncoloured):
        content = uncoloured  # A colour code ends in a letter, which hides where a token begins.
    # Masking one secret can reveal another that stood right beside it.
    for _ in range(_PASSES):
        spans = search.in_text(content)
        if not spans:
            break
        content = _masked(content, spans)
    return content


def without_colours(content: str) -> str:
    if "\x1b[" not in content:
        return content
    import re  # Few texts have any, and a step may load this module.

    return re.sub(r"\x1b\[[\d;:]*[mK]", "", content)


def in_json(value: object, key: str = "") -> object:
    """A JSON value with each string in it masked. `key` is the name that the value stands under."""
    if isinstance(value, dict):
        return {redact(str(name)): in_json(item, str(name)) for name, item in value.items()}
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

    In source code a value without quotes is a variable. In a test, a fixture, an example, a
    docstring or minified code, only what a vendor gave out counts.
    """
    lines = []
    line = 1
    counted_to = 0
    for start, _ in committed.find(content, path):
        line += content.count("\n", counted_to, start)
        counted_to = start
        lines.append(line)
    return list(dict.fromkeys(lines))


def _masked(content: str, spans: list[tuple[int, int]]) -> str:
    pieces = []
    copied_to = 0
    for start, end in spans:
        pieces += [content[copied_to:start], MASK, "\n" * content.count("\n", start, end)]
        copied_to = end
    return "".join(pieces) + content[copied_to:]
