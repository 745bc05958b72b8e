"""checkpoint."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import click

from memory_harness.checkpoints import by_command
from memory_harness.cli import console
from memory_harness.errors import Fault
from memory_harness.verification.runs import CheckRun
from memory_harness.work.tracker import peek

_SECTIONS = {
    "goal": "goal",
    "done": "done",
    "constraint": "constraints",
    "blocker": "blockers",
    "next": "next",
}
_OPTIONS = [
    click.option("--goal", help="Replace the goal."),
    click.option(
        "--done", multiple=True, help="Add a finished item; the newest ten stay. May be repeated."
    ),
    click.option(
        "--constraint", multiple=True, help="Add what must keep holding. May be repeated."
    ),
    click.option(
        "--blocker", multiple=True, help='Add a blocker; "none" clears them. May be repeated.'
    ),
    click.option("--next", help="Replace the next step."),
    click.option(
        "--no-commit", metavar="REASON", help="Ask for no commit in this session, until a handoff."
    ),
]


def options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def by_section(given: dict[str, Any]) -> dict[str, list[str]]:
    values = ((role, given[name]) for name, role in _SECTIONS.items())
    return {role: [v] if isinstance(v, str) else list(v or ()) for role, v in values}


@click.command()
@options
def checkpoint(no_commit: str | None, **given: Any) -> None:
    """Seal PROGRESS.md as a checkpoint.

    The options update those parts of it first, and keep the rest.

    \b
    Example:
      memory-harness checkpoint --done "Cart totals" --next "Test expired codes"
    """
    if no_commit is not None and not no_commit.strip():
        raise Fault("--no-commit was given no reason. Give it one.")
    project = console.current_project()
    if no_commit:
        held = by_command.ban_commits(project, no_commit)
        console.say(
            "Your changes stay uncommitted until you name them in a handoff."
            if held
            else "No session is open, so --no-commit has no effect. For all, see stop.dirty."
        )
    outcome = by_command.checkpoint(project, by_section(given))
    for line in outcome.replaced:
        console.say(line)
    if outcome.sealed:
        console.say(f"Sealed checkpoint {outcome.sealed}")
        if run := CheckRun.latest(project.store):
            tree = peek(project, None).tree
            console.say(f"Last verification: {run.describe(project, tree)}")
    elif not no_commit:
        console.say(
            f"{project.locations.progress().name} has nothing new. "
            "To cover newer work, update it or pass --done and --next."
        )
