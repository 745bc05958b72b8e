"""`config set` and `config unset`. Each returns what to tell the user."""

from __future__ import annotations

import contextlib
import shlex
from collections.abc import Callable
from pathlib import Path

from memory_harness.memory import amendments, writing
from memory_harness.merging import losers, origin, progress
from memory_harness.project import config_edit, config_schema
from memory_harness.project.config_schema import Config
from memory_harness.project.file import File
from memory_harness.project.locations import BRANCHES, CONFIG
from memory_harness.project.project import Project
from memory_harness.setup import protocol, unfinished
from memory_harness.verification import approval

# These decide which progress file is in force, so a change of one takes several writes.
_BY_BRANCH = ("memory.per_branch", "memory.default_branch")


def assign(project: Project, key: str, typed: str) -> list[str]:
    value = config_edit.value_of(key, typed)
    also = _edit(
        project,
        key,
        ["set", key, typed],
        lambda content: config_edit.with_value(content, key, value),
    )
    if key == "verify.command" and value and not approval.is_trusted(project.root, value):
        also.append("It runs once you approve it with `memory-harness trust`.")
    if key.startswith("paths.") and not project.locations.named(value).stamp():
        also.append(f"{value} does not exist yet. No file was moved.")
    return [f"{key} = {config_edit.as_toml(value)}", *also]


def unset(project: Project, key: str) -> list[str]:
    also = _edit(project, key, ["unset", key], lambda content: config_edit.without(content, key))
    field = dict(config_schema.fields()).get(key)
    if field is None:
        return [f"Removed {key}", *also]
    return [f"{key} = {config_edit.as_toml(field.default)} (default)", *also]


def _edit(project: Project, key: str, command: list[str], edit: Callable[[str], str]) -> list[str]:
    root = Path(project.root)
    file = project.locations.own(CONFIG)
    with project.store.lock("memory", writing.WAIT_SECONDS):
        before = file.read(masked=False)
        was = project.locations.progress()
        after = edit(before)
        config, problems = config_schema.parse(after, CONFIG)
        change = unfinished.Change(command=shlex.join(["memory-harness", "config", *command]))
        report: list[str] = []
        with contextlib.ExitStack() as stack:
            if key in _BY_BRANCH:
                stack.enter_context(unfinished.noted(root, key, change))
            # The progress moves first: under the new setting, the branch's file is not in force.
            if project.locations.branch().folder and not _has_folder(project, config):
                report += _move_to_main_file(project, was)
            if after != before:
                amendments.make(project, file, after)
            report += protocol.refresh(root)
    now = Project(project.root).locations.progress()
    if now.name != was.name:
        report.append(f"The progress file in force is now {now.name}")
    return report + [f"Still wrong: {wrong}" for wrong in problems]


def _has_folder(project: Project, config: Config) -> bool:
    """Whether this branch would write to a folder of its own under these settings."""
    repository = project.repository
    private = project.locations.private
    if not (repository and (private or config.memory.per_branch)):
        return False
    parent = project.locations.everywhere(BRANCHES)[-1]
    default = config.memory.default_branch
    return bool(project.find_branch(default, parent, hidden=bool(private)).folder)


def _move_to_main_file(project: Project, own: File) -> list[str]:
    file = project.locations.main("progress")
    base = origin.of_progress(project)
    before = file.read(masked=False)
    merged, lost = progress.merge(base, own.read(masked=False), before)
    losers.keep(project.store, file.name, lost)
    file.write(merged)
    return origin.what_was_lifted(file.name, before, merged)
