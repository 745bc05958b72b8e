"""Which file pi's tools take a path for."""

from __future__ import annotations

import os

from memory_harness.hosts import common
from memory_harness.system import platform

_PLAIN_SPACES = dict.fromkeys((0xA0, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000), " ")


def meant(given: str, cwd: str, tool: str, client_version: str) -> str:
    if client_version.startswith("1.10."):  # Later versions keep both.
        given = given.translate(_PLAIN_SPACES).removeprefix("@")
    if given.startswith("file://"):
        from urllib.parse import unquote  # It imports `re`, and few paths are URLs.

        given = unquote("/" + given.removeprefix("file://").partition("/")[2])
    given = common.usable_path(given)
    if not given:
        return ""
    as_written = _placed(given, cwd)
    if tool == "write" or os.path.lexists(as_written):
        return as_written
    for spelling in (*_spellings(given), *_spellings(given.translate(_PLAIN_SPACES))):
        if os.path.lexists(path := _placed(spelling, cwd)):
            return path
    return as_written


def _placed(path: str, cwd: str) -> str:
    if path.startswith("~/"):
        path = platform.expand(path)
    return os.path.normpath(os.path.join(cwd, path))


def _spellings(path: str) -> list[str]:
    """What `read` and `edit` try for a missing file, in their order: the ways of macOS."""
    import re
    import unicodedata

    decomposed = unicodedata.normalize("NFD", path)
    screenshot = re.sub(r"(?i) (?=[AP]M\.)", "\u202f", path)
    return [path, screenshot, decomposed, path.replace("'", "’"), decomposed.replace("'", "’")]
