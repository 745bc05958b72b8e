"""report."""

from __future__ import annotations

from pathlib import Path

import click

from memory_harness.cli import console
from memory_harness.system import files
from memory_harness.views.report import page

output_option = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to write the page.",
)


@click.command()
@output_option
def report(output: Path | None) -> None:
    """Write one HTML page of what the harness knows and did.

    It shows context over time, the bundle, decisions, checkpoints and guards, and needs no
    network. By default it goes to .agent-memory/state/report.html.

    \b
    Example:
      memory-harness report -o report.html
    """
    project = console.current_project()
    content = page(project).encode()
    if output:
        output.write_bytes(content)
    else:
        output = Path(project.store.writable("report.html"))
        files.replace(str(output), content)
    console.say(f"Wrote {output}")
