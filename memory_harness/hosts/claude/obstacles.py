"""What, outside our own entries, keeps Claude Code from the hooks or from the protocol."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from memory_harness.errors import Fault
from memory_harness.hosts.claude.window import managed_files
from memory_harness.hosts.common import read_settings
from memory_harness.hosts.condition import Condition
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
            is_managed = path in managed
            fix = "Ask your administrator to lift it." if is_managed else "Remove that setting."
            yield Condition("fault", f"{key} is set in {path}", fix)


def hiding_agents_file(root: Path) -> list[Path]:
    """The files that keep the client from reading AGENTS.md, the project's own first."""
    names = ("CLAUDE.md", "CLAUDE.local.md")
    paths = [folder / name for folder in (root, *root.parents) for name in names]
    return [path for path in (root / ".claude/CLAUDE.md", *paths) if path.is_file()]


def _mentions(path: Path, *words: bytes) -> bool:
    try:
        content = files.read(str(path)) or b""
    except (OSError, Fault):
        return False
    return any(word in content for word in words)


def to_protocol(root: Path) -> Iterator[Condition]:
    mark = b"memory-harness:begin"
    hiding = hiding_agents_file(root)
    reached = any(_mentions(path, mark, b"@AGENTS.md") for path in hiding)
    if hiding and not reached and _mentions(root / "AGENTS.md", mark):
        own = hiding[0] if hiding[0].parent == root else root / "CLAUDE.local.md"
        detail = f"{hiding[0]} keeps Claude Code from reading the protocol in AGENTS.md"
        yield Condition("warning", detail, f"Put the line @AGENTS.md in {own}.")
