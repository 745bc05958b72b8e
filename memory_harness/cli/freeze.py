"""The `freeze` command."""

from __future__ import annotations

import click

from memory_harness.cli import console
from memory_harness.memory import freeze_edit


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH")
@click.option("--why", required=True, help="The reason, which the agent is given when denied.")
def freeze(paths: tuple[str, ...], why: str) -> None:
    """Add a file, folder or glob to the freeze list, so that edits of it are denied.

    PATH starts at the current folder. To lift a freeze, delete its line in
    .agent-memory/boot/90-freeze.md.

    \b
    Example:
      memory-harness freeze "migrations/**" --why "Applied in production"
    """
    if len(paths) > 1:
        raise click.UsageError("Give one path. Put a glob in quotes, or the shell expands it.")
    console.say_lines(freeze_edit.add(console.current_project(), console.here(), paths[0], why))
