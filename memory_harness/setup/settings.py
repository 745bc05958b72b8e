"""`config set` and `config unset`. Each returns what to tell the user."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from memory_harness.memory import amendments, entries
from memory_harness.merging import losers, progress
from memory_harness.project import config_edit, config_schema
from memory_harness.project.file import File
from memory_harness.project.locations import CONFIG
from memory_harness.project.project import Project
from memory_harness.setup import protocol
from memory_harness.verification import approval


def assign(project: Project, key: str, typed: str) -> list[str]:
    value = config_edit.value_of(key, typed)
    also = _edit(project, lambda content: config_edit.with_value(content, key, value))
    if key == "verify.command" and value and not approval.is_trusted(project.root, value):
        also.append("It runs once you approve it with `memory-harness trust`.")
    if key.startswith("paths.") and not project.locations.named(value).stamp():
        also.append(f"{value} does not exist yet. No file was moved.")
    return [f"{key} = {config_edit.written(value)}", *also]


def unset(project: Project, key: str) -> list[str]:
    also = _edit(project, lambda content: config_edit.without(content, key))
    field = dict(config_schema.fields()).get(key)
    said = f"{key} = {config_edit.written(field.default)} (default)" if field else f"Removed {key}"
    return [said, *also]


def _edit(project: Project, change: Callable[[str], str]) -> list[str]:
    file = project.locations.own(CONFIG)
    with project.store.lock("memory", entries.WAIT_SECONDS):
        before, progress_file = file.read(masked=False), project.locations.progress()
        if (after := change(before)) != before:
            amendments.make(project, file, after)
        said = protocol.refresh(Path(project.root)) + _follow_branches(project, progress_file)
    return said + [f"Still wrong: {wrong}" for wrong in config_schema.parse(after, CONFIG)[1]]


def _follow_branches(before: Project, was: File) -> list[str]:
    """With per_branch turned off, this branch's progress becomes the main file's."""
    now = Project(before.root).locations
    file = now.progress()
    if before.locations.branch().folder and not now.branch().folder:
        merged, lost = progress.merge("", was.read(masked=False), file.read(masked=False))
        losers.keep(before.store, file.name, lost)
        file.write(merged)
    return [f"The progress file in force is now {file.name}"] * (file.name != was.name)
