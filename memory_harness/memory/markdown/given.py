"""Text that a command was given: checked, and written so that it reads back as itself."""

from __future__ import annotations

import re

from memory_harness.errors import Fault
from memory_harness.memory import markdown
from memory_harness.text import display, redact

LONGEST = 10_000
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")  # As in test output that is pasted from a terminal.


def checked(value: str, what: str) -> str:
    """The value with secrets masked, and no colours, blank lines or trailing white space."""
    value = _COLOUR.sub("", value)
    if len(value) > LONGEST:
        raise Fault(f"{what} is over {LONGEST:,} characters. Put it in .agent-memory/notes/.")
    for character in dict.fromkeys(value):
        if character not in "\r\f" and display.printable(character) != character:
            raise Fault(
                f"{what} holds U+{ord(character):04X}, a control character or a byte that is "
                "not UTF-8. Take it out."
            )
    if not value.strip():
        raise Fault(f"{what} is empty: it has no text. Give it some.")
    return "\n".join(lines_of(redact.redact(value)))


def lines_of(value: str) -> list[str]:
    return [line.rstrip() for line in value.strip().splitlines() if line.strip()]


def one_line(value: str, what: str) -> str:
    return " ".join(checked(value, what).split())


def verbatim(line: str) -> str:
    return line + markdown.VERBATIM


def shielded(line: str) -> str:
    """The line, marked verbatim only if some of it could be taken for a comment."""
    return verbatim(line) if "<!--" in line else line


def would_be_misread(what: str, name: str) -> Fault:
    return Fault(
        f"{what} would not read back from {name} as it was given, so nothing was written. "
        "Close any comment (<!--) or code fence that the file leaves open, or reword the text."
    )
