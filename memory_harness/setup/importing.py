"""Moving hand-written files out of state/, which is generated and which git ignores."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable
from typing import Any

from memory_harness.checkpoints.records import FOREIGN_LEDGER, LEDGER
from memory_harness.errors import Fault
from memory_harness.memory import writing
from memory_harness.memory.decisions import originals
from memory_harness.memory.progress import edit as progress_edit
from memory_harness.memory.progress.summary import Progress
from memory_harness.memory.tasks import read as tasks
from memory_harness.project.file import File
from memory_harness.project.locations import (
    ARCHIVE,
    NOTES,
    STATE,
    state_folder,
)
from memory_harness.project.project import Project
from memory_harness.text import redact

_LOG_LINE = re.compile(
    r"\[?(\d{4}-\d\d-\d\d)[ T]?(\d\d?:[\d:.]*\d(?:Z|[+-]\d\d:?\d\d| ?[AaPp][Mm]\b)?)?\]?"
    r"\s*[-–—:]?\s*(.*)"
)


def import_state(project: Project, notes: list[str]) -> None:
    """`notes` gets what to tell the user."""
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
        if dated := _LOG_LINE.match(line.strip()):
            day, time, words = dated.groups()
            moment = f"{day} {time}" if time else day
            items.append(f"- {moment}: {words}")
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
    parts = _parts_of(ledger)
    progress = Progress(project)
    target = progress.file
    if progress.problem or (progress.digest and not _contains(target, parts)):
        # A progress file that already says something else is the newer truth.
        target = project.locations.named(f"{NOTES}/ledger.md")
    target.write(_with_parts(target.read(masked=False), parts))
    return target.name


def _parts_of(ledger: dict[str, Any]) -> dict[str, list[str]]:
    """The ledger's content as items for the sections of a progress file. This empties it."""
    place = ":".join(_take(ledger, "last_file") + _take(ledger, "last_line"))
    parts = {
        "goal": _take(ledger, "current_task"),
        "blockers": _take(ledger, "open_issues"),
        "next": _take(ledger, "next_action"),
    }
    done = [f"Status: {status}" for status in _take(ledger, "status")]
    if place:
        done.append(f"Last worked at {place}")
    done += [f"Closed, not to be reopened: {issue}" for issue in _take(ledger, "closed_issues")]
    done += [f"Constraint: {rule}" for rule in _take(ledger, "constraints_applied")]
    for key in list(ledger):
        done += [f"{key}: {value}" for value in _take(ledger, key)]
    return {**parts, "done": done}


def _take(ledger: dict[str, Any], key: str) -> list[str]:
    """Remove the key, and return its value as lines with their secrets masked."""
    value = redact.in_json(ledger.pop(key, None), key)
    if value is None:
        return []
    items = value if isinstance(value, list) else [value]
    lines = []
    for item in items:
        line = item if isinstance(item, str) else json.dumps(item, ensure_ascii=False)
        if line.strip():
            lines.append(redact.redact(line))
    return lines


def _contains(file: File, parts: dict[str, list[str]]) -> bool:
    """Whether the file has all of the parts already, as after an import that was interrupted."""
    content = file.read(masked=False)
    return _with_parts(content, parts) == content


def _with_parts(content: str, parts: dict[str, list[str]]) -> str:
    for role in progress_edit.HEADINGS:
        if parts.get(role):
            content = progress_edit.update(content, role, parts[role])
    return content
