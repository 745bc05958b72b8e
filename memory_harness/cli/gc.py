"""gc."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

import click

from memory_harness.cli import console
from memory_harness.memory.decisions import archive
from memory_harness.merging import fold
from memory_harness.project.project import Project
from memory_harness.session import expiry
from memory_harness.setup import unfinished


@click.command()
@console.dry_run_option
def gc(dry_run: bool) -> None:
    """Fold in deleted branches' memory, archive old decisions, and prune old state.

    A decision stays if it is among the newest 20, under 30 days old, undated, pinned, or active
    with a constraint. Archived decisions stay searchable and in force.

    \b
    Example:
      memory-harness gc --dry-run
    """
    project = console.current_project()
    if project.locations.branch().folder and not project.locations.private:
        console.say("The memory files are left as they are: only the default branch may tidy them.")
    elif dry_run:
        _tidy(project, dry_run)
    else:
        change = unfinished.Change(command="memory-harness gc")
        with unfinished.noted(Path(project.root), "gc", change):
            _tidy(project, dry_run)
    old = len(expiry.expired(project.store))
    if not dry_run:
        expiry.prune(project.store)
    console.say(f"{'Would remove' if dry_run else 'Removed'} {old} old state files.")


def _tidy(project: Project, dry_run: bool) -> None:
    for line in fold.finished(project, dry_run=dry_run):
        console.say(line)
    notes: list[str] = []
    moved = Counter(map(archive.month_of, archive.collect(project, notes, dry_run=dry_run)))
    for month, number in sorted(moved.items()):
        name = project.locations.archive_of(month).name
        console.say(f"{'Would move' if dry_run else 'Moved'} {number} to {name}")
    for note in notes:
        console.say(note)
    if not moved:
        console.say("No decision is due for the archive.")
