"""What, outside our own entries, keeps Claude Code from the hooks."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from memory_harness.hosts.common import read_settings
from memory_harness.hosts.condition import Condition


def to_hooks(strongest_first: list[Path]) -> Iterator[Condition]:
    """Only a warning: `--settings` or an administrator can overrule all of these files."""
    for path in strongest_first:
        settings = read_settings(str(path))
        if "disableAllHooks" in settings:
            if settings["disableAllHooks"] is True:
                detail = f"disableAllHooks is set in {path}"
                yield Condition("warning", detail, "Remove that setting, or no hook runs.")
            return
