"""status."""

from __future__ import annotations

import shutil
import unicodedata

import click

from memory_harness.cli import console
from memory_harness.text import display
from memory_harness.views.status import Status, gather, rows

_LABEL_WIDTH = 12


def _width(content: str) -> int:
    """In terminal columns: a Chinese character takes two."""
    visible = (c for c in content if not unicodedata.combining(c))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in visible)


def _wrap(content: str, columns: int) -> list[str]:
    lines = [""]
    for character in content:
        if _width(lines[-1] + character) > columns:
            kept, space, rest = lines[-1].rpartition(" ")
            if space and _width(rest) < columns // 2:
                lines[-1:] = [kept, rest]
            else:
                lines.append("")
        lines[-1] = (lines[-1] + character).lstrip()
    return lines


def render(state: Status) -> str:
    columns = max(shutil.get_terminal_size((100, 24)).columns - _LABEL_WIDTH, 20)
    lines = []
    for label, value, colour in rows(state):
        for number, line in enumerate(_wrap(display.clip(console.safe(value), 300), columns)):
            margin = console.styled(f"{'' if number else label:{_LABEL_WIDTH}}", bold=True)
            lines.append(margin + console.styled(line, fg=colour))
    return "\n".join(lines)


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
        click.echo(render(state))
