"""Taking on the memory files that a project already has, where they are."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from memory_harness.project.config_schema import Config
from memory_harness.project.inventory import is_boot_name
from memory_harness.project.locations import BOOT, record_number
from memory_harness.project.project import Project
from memory_harness.system import files

_DEFAULT = Config().paths
# For each setting: its default, then where people keep the same thing.
_PLACES = {
    "progress": (
        _DEFAULT.progress,
        "memory/progress.md",
        "AGENTS_STATE.md",
        f"{BOOT}/40-progress.md",
        "boot/40-progress.md",
        "HANDOFF.md",
        "docs/PROGRESS.md",
        ".planning/STATE.md",
        "memory-bank/activeContext.md",
        "memory-bank/progress.md",
    ),
    "decisions": (
        _DEFAULT.decisions,
        "memory/decisions.md",
        "docs/DECISIONS.md",
        "memory-bank/decisionLog.md",
    ),
    "lessons": (_DEFAULT.lessons, "memory/lessons.md"),
    "preferences": (_DEFAULT.preferences, "memory/preferences.md"),
}
_USUAL = [places[0].lower() for places in _PLACES.values()]
_RECORDS = ("docs/adr", "doc/adr", "docs/decisions", "doc/decisions", "docs/adrs", "adr")
_READ_AS_THEY_ARE = {
    _DEFAULT.requirements: "it is in the bundle",
    _DEFAULT.features: "its entries count as tasks",
    f"{BOOT}/30-current-task.md": "it is in the bundle",
}


def in_place(project: Project, notes: list[str]) -> dict[str, Any]:
    """The settings that make us use the project's own files. `notes` gets what to tell the user."""
    root = Path(project.root)
    chosen = {}
    for_bundle = []
    for key, places in _PLACES.items():
        names = _usable(project, places, notes)
        if names:
            chosen[key] = names[0]
            for_bundle += names
            notes += _explain(key, names, f"as the {key} file", ", which the bundle has too")
    if folders := _usable(project, _record_folders(root), notes):
        chosen["decision_records"] = folders[0]
        notes += _explain("decision_records", folders, "for decisions, one record each", "")
    settings: dict[str, Any] = {
        f"paths.{key}": name for key, name in chosen.items() if not _is_default(key, name)
    }

    for_bundle += _usable(project, ["memory/project.md", *_rest_of_memory_bank(root)], notes)
    for_bundle += _own_boot_files(root)
    for_bundle = [name for name in dict.fromkeys(for_bundle) if name not in chosen.values()]
    notes += [f"Using {name} in place: it is in the bundle." for name in for_bundle]
    if included := [name for name in for_bundle if not name.startswith(BOOT)]:
        settings["bundle.include"] = included

    for name, use in _READ_AS_THEY_ARE.items():
        if own := _on_disk(root, name):
            notes.append(f"Using {own} in place: {use}.")
    return settings


def _on_disk(root: Path, name: str) -> str | None:
    """The name as it is spelled on disk, where it may differ in case."""
    folder, base = os.path.split(name)
    names = files.names(str(root / folder))
    if base in names:
        return name
    for other in names:
        if other.lower() == base.lower():
            return os.path.join(folder, other)
    return None


def _usable(project: Project, places: Iterable[str], notes: list[str]) -> list[str]:
    """Those of the places that exist, less the ones that may be private."""
    names = []
    for place in places:
        name = _on_disk(Path(project.root), place)
        if name is None:
            continue
        if name.lower() not in _USUAL and project.is_ignored(name):
            notes.append(f"Not using {name}: git ignores it, so it may be private.")
        else:
            names.append(name)
    return names


def _is_default(key: str, name: str) -> bool:
    default: str = getattr(_DEFAULT, key)
    return name.lower() == default.lower()


def _explain(key: str, names: list[str], use: str, about_others: str) -> list[str]:
    """Say that the first of the names was chosen, unless it is the default and the only one."""
    first, *others = names
    if others:
        return [
            f"Using {first} {use}, rather than {' or '.join(others)}{about_others}. To change "
            f"that: `memory-harness config set paths.{key} {others[0]}`."
        ]
    return [] if _is_default(key, first) else [f"Using {first} {use}."]


def _record_folders(root: Path) -> list[str]:
    return [name for name in _RECORDS if any(map(record_number, files.names(f"{root}/{name}")))]


def _rest_of_memory_bank(root: Path) -> list[str]:
    with_a_role = {place.lower() for places in _PLACES.values() for place in places}
    names = [f"memory-bank/{name}" for name in files.names(f"{root}/memory-bank")]
    return [name for name in names if name.endswith(".md") and name.lower() not in with_a_role]


def _own_boot_files(root: Path) -> list[str]:
    names = [f"boot/{name}" for name in files.names(f"{root}/boot")]
    return [name for name in names if is_boot_name(name) and name.endswith(".md")]
