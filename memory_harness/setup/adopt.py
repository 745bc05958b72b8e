"""Taking on the memory files that a project already has, in place wherever possible."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from memory_harness.checkpoints.records import FOREIGN_LEDGER, LEDGER
from memory_harness.errors import Fault
from memory_harness.memory import writing
from memory_harness.memory.decisions import originals
from memory_harness.memory.progress import edit as progress_edit
from memory_harness.memory.progress.summary import Progress
from memory_harness.memory.tasks import read as tasks
from memory_harness.project.config_schema import Config
from memory_harness.project.file import File
from memory_harness.project.inventory import is_boot_name
from memory_harness.project.locations import (
    ARCHIVE,
    BOOT,
    NOTES,
    STATE,
    record_number,
    state_folder,
)
from memory_harness.project.project import Project
from memory_harness.system import files
from memory_harness.text import redact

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
_LOG_LINE = re.compile(
    r"\[?(\d{4}-\d\d-\d\d)[ T]?(\d\d?:[\d:.]*\d(?:Z|[+-]\d\d:?\d\d| ?[AaPp][Mm]\b)?)?\]?"
    r"\s*[-–—:]?\s*(.*)"
)


def _on_disk(root: Path, name: str) -> str | None:
    folder, base = os.path.split(name)
    names = files.names(str(root / folder))
    match = base if base in names else next((n for n in names if n.lower() == base.lower()), None)
    return os.path.join(folder, match) if match else None


def in_place(project: Project, notes: list[str]) -> dict[str, Any]:
    """The settings that make the harness use the project's own files."""
    root = Path(project.root)
    settings = dict[str, Any]()
    chosen = set[str]()

    def present(places: Iterable[str]) -> list[str]:
        there = [found for place in places if (found := _on_disk(root, place))]
        hidden = [name for name in there if name.lower() not in _USUAL and project.is_ignored(name)]
        notes.extend(f"Not using {name}: git ignores it, so it may be private." for name in hidden)
        return [name for name in there if name not in hidden]

    def choose(key: str, found: list[str], what: str, others_are: str) -> None:
        """Says so if it is not the default, or not the only one."""
        first, *others = found or [""]
        chosen.add(first)
        is_default = first.lower() == getattr(_DEFAULT, key).lower()
        settings.update({} if is_default or not first else {f"paths.{key}": first})
        if others:
            notes.append(
                f"Using {first} {what}, rather than {' or '.join(others)}{others_are}. To change "
                f"that: `memory-harness config set paths.{key} {others[0]}`."
            )
        elif first and not is_default:
            notes.append(f"Using {first} {what}.")

    extra = []
    for key, places in _PLACES.items():
        extra += (found := present(places))
        choose(key, found, f"as the {key} file", ", which the bundle has too")
    folders = [name for name in _RECORDS if any(map(record_number, files.names(f"{root}/{name}")))]
    choose("decision_records", present(folders), "for decisions, one record each", "")
    bank = (f"memory-bank/{name}" for name in files.names(f"{root}/memory-bank"))
    placed = {place.lower() for places in _PLACES.values() for place in places}
    bank = (name for name in bank if name.endswith(".md") and name.lower() not in placed)
    extra += present(["memory/project.md", *bank])
    own_boot = [f"boot/{name}" for name in files.names(str(root / "boot"))]
    extra += [name for name in own_boot if is_boot_name(name) and name.endswith(".md")]
    extra = [name for name in dict.fromkeys(extra) if name not in chosen]
    notes += [f"Using {name} in place: it is in the bundle." for name in extra]
    if included := [name for name in extra if not name.startswith(BOOT)]:
        settings["bundle.include"] = included
    for name, use in _READ_AS_THEY_ARE.items():
        notes += [f"Using {own} in place: {use}."] if (own := _on_disk(root, name)) else []
    return settings


def import_state(project: Project, notes: list[str]) -> None:
    """Hand-written files under state/ cannot stay: that folder is generated and ignored by git."""
    importers: dict[str, Callable[[Project, str], str | None]] = {
        "decisions.log": _import_log,
        LEDGER: _import_ledger,
        FOREIGN_LEDGER: _import_ledger,
    }
    for base, importer in importers.items():
        name = f"{STATE}/{base}"
        source = os.path.join(state_folder(project.root), base)
        if not os.path.isfile(source):
            continue
        try:
            target = importer(project, name)
        except Fault as fault:
            notes.append(f"Not imported, and left as it is: {fault}")
            continue
        if target:
            kept = f"{ARCHIVE}/{base}"
            while os.path.lexists(f"{project.root}/{kept}"):
                kept += ".1"
            path = project.locations.named(kept).confined()
            masking = originals.move_masked(project.store, source, path, kept)
            notes += [f"Imported {name} into {target}. The original is now {kept}.", *masking]


def _import_log(project: Project, name: str) -> str:
    items: list[str] = []
    for line in filter(str.strip, project.locations.named(name).read().split("\n")):
        if found := _LOG_LINE.match(line.strip()):
            items.append(f"- {' '.join(filter(None, found.groups()[:2]))}: {found[3]}")
        elif line[0].isspace() and items:
            items.append(f"  {line.strip()}")
        else:
            items.append(f"- {line.lstrip('#-* ')}")
    file = project.locations.decisions()
    content = file.read(masked=False)
    block = "\n".join(items)
    if block not in content:
        block = f"## From decisions.log\n\n{block}"
        file.write(writing.appended(content, block, "Decisions"))
    return file.name


def _import_ledger(project: Project, name: str) -> str | None:
    ledger = tasks.read_json(project.locations.named(name))
    if not isinstance(ledger, dict):
        raise Fault(f"{name} is not a JSON object.")
    if "checkpoint" in ledger and "version" in ledger:
        return None  # Ours.

    def take(key: str) -> list[str]:
        value = redact.in_json(ledger.pop(key, None), key)
        listed = value if isinstance(value, list) else [] if value in (None, "") else [value]
        words = (v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for v in listed)
        return [redact.redact(said) for said in words if said.strip()]

    place = ":".join(take("last_file") + take("last_line"))
    parts = {
        "goal": take("current_task"),
        "blockers": take("open_issues"),
        "next": take("next_action"),
    }
    parts["done"] = [f"Status: {status}" for status in take("status")]
    parts["done"] += [f"Last worked at {place}"] * bool(place)
    parts["done"] += [f"Closed, not to be reopened: {issue}" for issue in take("closed_issues")]
    parts["done"] += [f"Constraint: {rule}" for rule in take("constraints_applied")]
    parts["done"] += [f"{key}: {value}" for key in list(ledger) for value in take(key)]
    progress = Progress(project)
    target = progress.file
    if progress.problem or (progress.digest and not _holds(target, parts)):
        # A progress file that already says something else is the newer truth.
        target = project.locations.named(f"{NOTES}/ledger.md")
    target.write(_with_parts(target.read(masked=False), parts))
    return target.name


def _holds(file: File, parts: dict[str, list[str]]) -> bool:
    """As after an import that was interrupted."""
    content = file.read(masked=False)
    return _with_parts(content, parts) == content


def _with_parts(content: str, parts: dict[str, list[str]]) -> str:
    for role in progress_edit.HEADINGS:
        if parts.get(role):
            content = progress_edit.update(content, role, parts[role])
    return content
