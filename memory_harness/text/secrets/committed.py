"""Which secrets keep a file out of a commit.

A needless mask costs a word and a needless refusal stops the work, so fewer count here.
"""

from __future__ import annotations

import re

from memory_harness.text.secrets import documentation, formats, paths, search
from memory_harness.text.secrets.vocabulary import Vocabulary

_LONGEST_WRITTEN_LINE = 1_000
_NEAR = 120

# What stands just before a value that is no secret.
_HARMLESS_BEFORE = (
    r"(?i)(?:\bpass (?:(?!password|secret|token|key)[\w ]){0,50}\\?`"  # Pass `--flag=1`
    r"|\.svg\?token="  # A badge
    r"|publicKeyToken=\"?)\Z"
)
# What the value begins with.
_HARMLESS_VALUE = (
    r"(?i)\w{32}@[\w.]{0,60}sentry\.io"  # Sentry's addresses are made to be shipped.
    r"|(?:secret|password|admin)123\d*!?(?![\w!#$%&*@^])"  # What manuals use
    r"|%\(|\(\\d\)|\[[^\]\n]{0,60}(?:a-z|0-9)"  # A format or a regular expression
)


def find(content: str, path: str) -> list[tuple[int, int]]:
    if paths.holds_dummies(path):
        spans = _issued(content)
    elif not paths.is_code(path):
        spans = search.in_text(content)
    elif spans := search.in_text(content, is_code=True):
        written = _without_minified(documentation.blanked(content, path))
        spans = sorted({*_issued(content), *search.in_text(written, is_code=True)})
    return [span for span in spans if not _is_harmless(content, span[0])]


def _issued(content: str) -> list[tuple[int, int]]:
    """What a vendor gave out. Tests of TLS and SSH come with private keys of their own."""
    return sorted(
        span
        for span in formats.find(content, Vocabulary(content.lower()))
        if not _is_own_key(content, span[0])
    )


def _is_own_key(content: str, start: int) -> bool:
    before = content[max(start - 24, 0) : start]
    if '"private_key' in before:
        return False  # A service account's
    return content.startswith("-----BEGIN", start) or "Private-Lines:" in before


def _without_minified(code: str) -> str:
    """In minified code, what is in quotes cannot be told from what is not. Positions are kept."""
    lines = []
    for line in code.split("\n"):
        is_minified = len(line) > _LONGEST_WRITTEN_LINE and "PRIVATE KEY" not in line
        lines.append(" " * len(line) if is_minified else line)
    return "\n".join(lines)


def _is_harmless(content: str, start: int) -> bool:
    if re.compile(_HARMLESS_VALUE).match(content, start, start + _NEAR):
        return True
    is_token = any(at == 0 for at, _ in formats.find(content[start : start + _NEAR], Vocabulary()))
    before = content[max(start - _NEAR, 0) : start]
    if is_token:
        return before.endswith("sha256=")  # A checksum can begin as a token does.
    return bool(re.search(_HARMLESS_BEFORE, before))
