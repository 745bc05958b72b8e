"""Tidying: fold in deleted branches' memory, archive old decisions, and prune old state."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from pathlib import Path

from memory_harness.memory.decisions import archive
from memory_harness.merging import fold
from memory_harness.project import inventory
from memory_harness.project.project import Project
from memory_harness.session import expiry
from memory_harness.setup import unfinished

Say = Callable[[str], None]


def tidy(project: Project, say: Say, *, dry_run: bool) -> None:
    """Each part is reported as soon as it is done, because a later one may fail."""
    if project.locations.branch().folder and not project.locations.private:
        say("The memory files are left as they are: only the default branch may tidy them.")
    elif dry_run:
        _tidy_memory(project, say, dry_run=True)
    else:
        change = unfinished.Change(command="memory-harness gc")
        with unfinished.noted(Path(project.root), "gc", change):
            _tidy_memory(project, say, dry_run=False)
    expired = len(expiry.expired(project))
    if dry_run:
        say(f"Would remove {expired} old state files.")
    else:
        expiry.prune(project)
        say(f"Removed {expired} old state files.")


def _tidy_memory(project: Project, say: Say, *, dry_run: bool) -> None:
    for line in fold.fold_finished_branches(project, dry_run=dry_run):
        say(line)
    remarks: list[str] = []
    moved = archive.collect(project, remarks, dry_run=dry_run)
    verb = "Would move" if dry_run else "Moved"
    for month, number in sorted(Counter(map(archive.month_of, moved)).items()):
        say(f"{verb} {number} to {inventory.archive_of(project.locations, month).name}")
    for remark in remarks:
        say(remark)
    if not moved:
        say("No decision is due for the archive.")
