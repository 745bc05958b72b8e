"""The `handoff` command."""

from __future__ import annotations

from typing import Any

import click

from memory_harness.actions.handoff import Request, hand_off
from memory_harness.cli import console
from memory_harness.cli.checkpoint import changes_in, checkpoint, options


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@options
@click.option("-m", "--message", multiple=True, help="The commit's message; by default, --done.")
@click.option("--branch", metavar="NAME", help="Make a branch of this name, and commit there.")
@click.pass_context
def handoff(
    context: click.Context,
    /,
    paths: tuple[str, ...],
    message: tuple[str, ...],
    branch: str | None,
    **given: Any,
) -> None:
    """Checkpoint, then commit the files that you changed.

    Name each of them, generated ones too. A folder stands for the agent's own files in it,
    'FOLDER/**' for the generated ones too, and no PATH for all that are certainly the agent's.
    The memory's changes go with them.

    It never takes someone else's changes, an ignored file, a secret or a conflict, and it names
    what it leaves out. It obeys the rules as `git commit` does, keeps what else is staged, runs
    git's hooks, and never amends or pushes.
    If the commit fails, or nothing was committed and something waits to be named or mended, the
    checkpoint stands and it exits 1. With --no-commit it is `checkpoint`.

    \b
    Example:
      memory-harness handoff src/cart.py tests/ --done "Totals" --next "Add tax" -m "Add totals"
    """
    if given["no_commit"] is not None:
        if branch is not None:
            raise click.UsageError("--branch is for a commit. Leave out either it or --no-commit.")
        context.invoke(checkpoint, **given)
        return
    words = "\n\n".join(message).strip() or "; ".join(given["done"]).strip()
    if not words:
        raise click.UsageError("The commit needs a message. Add -m MESSAGE or --done TEXT.")
    project = console.current_project()
    request = Request(changes_in(given), given["rule"], list(paths), words, branch)
    console.say_lines(hand_off(project, request, console.here()))
