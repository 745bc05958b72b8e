"""The `checkpoint` command."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import click

from memory_harness.actions import checkpoint as checkpointing
from memory_harness.checkpoints.rewrite import Changes
from memory_harness.cli import console
from memory_harness.errors import Fault

_OPTIONS = [
    click.option("--goal", help="Replace the goal."),
    click.option(
        "--done", multiple=True, help="Add a finished item; the newest ten stay. May be repeated."
    ),
    click.option(
        "--constraint", multiple=True, help="Add what must hold for this goal. May be repeated."
    ),
    click.option(
        "--rule", multiple=True, help="Add a rule that lasts, as `rule add` does. May be repeated."
    ),
    click.option(
        "--blocker", multiple=True, help='Add a blocker; "none" clears them. May be repeated.'
    ),
    click.option("--next", help="Replace the next step."),
    click.option(
        "--finished",
        is_flag=True,
        help="In place of --next: clear the goal, its done items, blockers and next step.",
    ),
    click.option(
        "--no-commit", metavar="REASON", help="Ask for no commit in this session, until a handoff."
    ),
]


def options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that `handoff` takes too."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def changes_in(given: dict[str, Any]) -> Changes:
    texts = (given[name] for name in ("goal", "done", "constraint", "blocker", "next"))
    try:
        return checkpointing.by_section(*texts, finished=given["finished"])
    except Fault as fault:
        raise click.UsageError(str(fault)) from None


@click.command()
@options
def checkpoint(no_commit: str | None, **given: Any) -> None:
    """Seal PROGRESS.md as a checkpoint.

    The options update those parts of it first, and keep the rest. --finished with --goal and --next
    ends one goal and begins another. With --goal alone, it names the open goal that ends.

    \b
    Example:
      memory-harness checkpoint --done "Cart totals" --next "Test expired codes"
    """
    if no_commit is not None and not no_commit.strip():
        raise Fault("--no-commit was given no reason. Give it one.")
    project = console.current_project()
    changes = changes_in(given)
    console.say_lines(checkpointing.for_command(project, changes, given["rule"], no_commit))
