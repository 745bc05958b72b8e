"""The enforced part of the freeze list: items that begin with a backticked path or glob."""

from __future__ import annotations

import re

from memory_harness.errors import Fault
from memory_harness.memory import markdown
from memory_harness.project.file import File
from memory_harness.text import display

_LEADING_PATHS = re.compile(
    r"\s*(?:[-*+•]|\d+[.)、])\s*(?:\[.\]\s*)?(\**(?:`[^`]+`\**(?:[,，、]\s*| and )?)+)"
)


def in_files(sources: list[File], root: str) -> list[tuple[str, str]]:
    items = []
    for file in sources:
        try:
            items += in_text(file.read(), root)
        except Fault:
            continue  # The boot bundle reports a file that cannot be read.
    return items


def in_text(content: str, root: str) -> list[tuple[str, str]]:
    """Each enforced pattern, with the item that names it."""
    items = []
    for unit in markdown.parse(content):
        if unit.kind not in ("item", "text"):
            continue
        for number, line in enumerate(unit.lines):
            paths = _LEADING_PATHS.match(line)
            if not paths:
                continue
            goes_on = number == 0 and len(unit.lines) > 1
            item = unit.body if goes_on else line[paths.start(1) :]
            for quoted in re.findall(r"`([^`]+)`", paths[1]):
                pattern = quoted.strip().replace("\\", "/").removeprefix(root)
                items.append((pattern, display.clip(item, 300)))
    return items
