"""What, outside our own entries, keeps Claude Code from the hooks."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from memory_harness.hosts.claude.window import managed_files
from memory_harness.hosts.common import read_settings
from memory_harness.hosts.condition import Condition


def to_hooks(strongest_first: list[Path]) -> Iterator[Condition]:
    """The first file that has the switch decides."""
    if any("disableAllHooks" in read_settings(path) for path in managed_files()):
        return  # An administrator's word outranks these files, and no test can try its effect.
    for path in strongest_first:
        settings = read_settings(str(path))
        if "disableAllHooks" in settings:
            if settings["disableAllHooks"] is True:
                detail = f"disableAllHooks is set in {path}"
                yield Condition("fault", detail, "Remove that setting.")
            return
