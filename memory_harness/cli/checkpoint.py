"""checkpoint."""

from __future__ import annotations

import click

from memory_harness.checkpoints import by_command
from memory_harness.cli import console
from memory_harness.verification.runs import CheckRun
from memory_harness.work.tracker import Tracker


@click.command()
@click.option("--goal", help="Replace the goal.")
@click.option("--done", multiple=True, help="Add a finished item. May be repeated.")
@click.option(
    "--blocker", multiple=True, help='Add a blocker; "none" clears them. May be repeated.'
)
@click.option("--constraint", multiple=True, help="Add what must keep holding. May be repeated.")
@click.option("--next", "next_step", help="Replace the next step.")
def checkpoint(
    goal: str | None,
    done: tuple[str, ...],
    blocker: tuple[str, ...],
    constraint: tuple[str, ...],
    next_step: str | None,
) -> None:
    """Seal PROGRESS.md as a checkpoint.

    The options update those parts of it first, and keep the rest.

    \b
    Example:
      memory-harness checkpoint --done "Cart totals" --next "Test expired codes"
    """
    project = console.current_project()
    given = {
        "goal": [goal] if goal is not None else [],
        "done": list(done),
        "constraints": list(constraint),
        "blockers": list(blocker),
        "next": [next_step] if next_step is not None else [],
    }
    if sealed := by_command.checkpoint(project, given):
        console.say(f"Sealed checkpoint {sealed}")
        if run := CheckRun.latest(project.store):
            tree = Tracker(project, None).refresh().tree
            console.say(f"Last verification: {run.describe(project, tree)}")
    else:
        console.say(
            f"{project.locations.progress().name} has nothing new. "
            "To cover newer work, update it or pass --done and --next."
        )
