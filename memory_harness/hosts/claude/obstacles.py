"""What, outside our own entries, keeps Claude Code from the hooks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from memory_harness.hosts.claude.window import managed_files
from memory_harness.hosts.common import read_settings
from memory_harness.hosts.condition import Condition


def _switched_on_in(key: str, paths: Iterable[Path]) -> Path | None:
    """The first file that has the key decides."""
    for path in paths:
        if key in (settings := read_settings(str(path))):
            return path if settings[key] else None
    return None


def to_hooks(strongest_first: list[Path]) -> Iterator[Condition]:
    managed = list(map(Path, managed_files()))
    switches = {"disableAllHooks": managed + strongest_first, "allowManagedHooksOnly": managed}
    for key, paths in switches.items():
        if path := _switched_on_in(key, paths):
            is_managed = path in managed
            fix = "Ask your administrator to lift it." if is_managed else "Remove that setting."
            yield Condition("fault", f"{key} is set in {path}", fix)
