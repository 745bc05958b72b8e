"""What, outside our own entries, keeps Claude Code from the hooks or from the protocol."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from memory_harness.errors import Fault
from memory_harness.hosts.claude.window import managed_files
from memory_harness.hosts.common import read_settings
from memory_harness.hosts.installer import Condition
from memory_harness.system import files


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
            fix = (
                "Ask your administrator to lift it." if path in managed else "Remove that setting."
            )
            yield Condition("fault", f"{key} is set in {path}", fix)


def hiding_agents_file(root: Path) -> list[Path]:
    """The client reads AGENTS.md only where it finds none of these."""
    names = ("CLAUDE.md", "CLAUDE.local.md")
    paths = [folder / name for folder in (root, *root.parents) for name in names]
    return [path for path in (root / ".claude/CLAUDE.md", *paths) if path.is_file()]


def _mentions(path: Path, *words: bytes) -> bool:
    with contextlib.suppress(OSError, Fault):
        return any(word in (files.read(str(path)) or b"") for word in words)
    return False


def to_protocol(root: Path) -> Iterator[Condition]:
    mark = b"memory-harness:begin"
    hiding = hiding_agents_file(root)
    reached = any(_mentions(path, mark, b"@AGENTS.md") for path in hiding)
    if hiding and not reached and _mentions(root / "AGENTS.md", mark):
        own = hiding[0] if hiding[0].parent == root else root / "CLAUDE.local.md"
        detail = f"{hiding[0]} keeps Claude Code from reading the protocol in AGENTS.md"
        yield Condition("warning", detail, f"Put the line @AGENTS.md in {own}.")
