"""Docstrings and documentation comments, whose values are examples."""

from __future__ import annotations

import re

# Every string in triple quotes is matched, so that the end of one is not taken for a beginning.
_TRIPLE_QUOTED = r"(?s)(\"\"\"|''').*?(?:\1|\Z)"
_DOC_COMMENT = r"(?m)^[ \t]*+(?:/\*\*(?s:.*?)(?:\*/|\Z)|//[/!].*)"


def blanked(code: str, path: str) -> str:
    """The code with spaces in place of its documentation, and every position as it was."""
    if path.endswith((".py", ".pyi")):
        strings = re.finditer(_TRIPLE_QUOTED, code)
        spans = [found.span() for found in strings if _is_docstring(code, found.start())]
    else:
        spans = [found.span() for found in re.finditer(_DOC_COMMENT, code)]
    pieces = []
    copied_to = 0
    for start, end in spans:
        blank_lines = [" " * len(line) for line in code[start:end].split("\n")]
        pieces += [code[copied_to:start], "\n".join(blank_lines)]
        copied_to = end
    return "".join(pieces) + code[copied_to:]


def _is_docstring(code: str, start: int) -> bool:
    """One that begins a statement. Any other is a value."""
    earlier, _, line = code[max(start - 200, 0) : start].rpartition("\n")
    is_continued = earlier.rstrip().endswith(("(", "[", ",", "\\", "+"))
    return line.strip() in ("", "r") and not is_continued
