"""handoff."""

from __future__ import annotations

import os
from typing import Any

import click

from memory_harness.cli import console
from memory_harness.cli.checkpoint import by_section, checkpoint, options
from memory_harness.handoff import hand_off


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@options
@click.option("-m", "--message", multiple=True, help="The commit's message; by default, --done.")
@click.pass_context
def handoff(
    context: click.Context, /, paths: tuple[str, ...], message: tuple[str, ...], **given: Any
) -> None:
    """Checkpoint, then commit the session's own changes.

    With PATHs it commits those and the memory's changes. It leaves out a file that held the
    user's own edits, keeps what else is staged, runs git's hooks and never pushes. If the commit
    fails, the checkpoint stands and it exits 1. With --no-commit it is `checkpoint`.

    \b
    Example:
      memory-harness handoff --done "Cart totals" --next "Add tax" -m "Add cart totals"
    """
    if given["no_commit"] is not None:
        context.invoke(checkpoint, **given)
        return
    words = "\n\n".join(message).strip() or "; ".join(given["done"]).strip()
    if not words:
        raise click.UsageError("The commit needs a message. Add -m MESSAGE or --done TEXT.")
    absolute = [os.path.join(console.here(), path) for path in paths]
    for line in hand_off(console.current_project(), by_section(given), absolute, words):
        console.say(line)
