"""The `gc` command."""

from __future__ import annotations

import click

from memory_harness.actions.gc import tidy
from memory_harness.cli import console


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
    tidy(console.current_project(), console.say, dry_run=dry_run)
