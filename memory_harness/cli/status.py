"""The `status` command."""

from __future__ import annotations

import click

from memory_harness.cli import console, layout
from memory_harness.text import display
from memory_harness.views.status import Status, gather, rows


def show(state: Status) -> None:
    for label, value, colour in rows(state):
        shown = display.clip(console.safe(value), 300)
        layout.row(f"{label:12}", shown, label_style="bold", style=colour or "")


@click.command()
@console.json_option
def status(as_json: bool) -> None:
    """Show where the project and its session stand.

    That is the goal, the next step, the gauge, and whether a stop would pass now.

    \b
    Example:
      memory-harness status --json
    """
    state = gather(console.current_project())
    if as_json:
        console.say_json(state.model_dump())
    else:
        show(state)
