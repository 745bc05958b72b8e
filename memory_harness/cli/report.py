"""The `report` command."""

from __future__ import annotations

from pathlib import Path

import click

from memory_harness.cli import console
from memory_harness.views.report import write


@click.command()
@console.output_option
def report(output: Path | None) -> None:
    """Write one HTML page of what the harness knows and did.

    It shows context over time, the journal, the bundle, decisions, checkpoints and guards, and
    needs no network. By default it goes to .agent-memory/state/report.html.

    \b
    Example:
      memory-harness report -o report.html
    """
    console.say(f"Wrote {write(console.current_project(), output)}")
