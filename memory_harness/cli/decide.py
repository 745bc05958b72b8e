"""The `decide` command."""

from __future__ import annotations

import click

from memory_harness.cli import console
from memory_harness.memory.decisions import edit as decision_edit
from memory_harness.messages import tool_messages


@click.command()
@click.argument("title")
@click.option("--why", required=True, help="The reason for the choice.")
@click.option("--rejected", multiple=True, help='Required: "OPTION: why not". May be repeated.')
@click.option("--constraint", multiple=True, help="What must hold from now on. May be repeated.")
@console.keywords_option
@click.option("--supersedes", metavar="ID", help="Mark that decision as replaced by this one.")
@click.option("--pin", is_flag=True, help="Keep it first in the bundle and out of the archive.")
def decide(
    title: str,
    why: str,
    rejected: tuple[str, ...],
    constraint: tuple[str, ...],
    keywords: tuple[str, ...],
    supersedes: str | None,
    pin: bool,
) -> None:
    """Append a decision, with what it rejected.

    \b
    Example:
      memory-harness decide "Sessions in SQLite" --why "One file to back up" \\
        --rejected "Redis: one more service to run"
    """
    if not rejected:
        raise click.UsageError(
            'Add --rejected "OPTION: why not". Without it, a later session reopens the choice.'
        )
    fields = decision_edit.fields_of(why, rejected, constraint, keywords, pin=pin)
    project = console.current_project()
    new_id, place = decision_edit.decide(project, title, fields, supersedes)
    console.say(tool_messages.decision_recorded(new_id, place))
