"""The `init` command."""

from __future__ import annotations

from pathlib import Path

import click

from memory_harness.cli import console
from memory_harness.hosts import installer
from memory_harness.setup import scaffold


@click.command()
@console.host_option
def init(host: str) -> None:
    """Set the project up for memory.

    Asks nothing, and overwrites nothing but its own marked protocol block. It works in the
    current folder, so run it at the top of a repository, or in a subproject of a monorepo.

    \b
    Example:
      memory-harness init
    """
    root = Path(console.here()).resolve()
    chosen = installer.load(host)
    report = scaffold.initialise(root, chosen)
    console.say_lines(report.lines())
    if report.written:
        commands = ["`memory-harness checkpoint --goal TEXT --next TEXT`"]
        if not (chosen.scopes_installed(root) or chosen.has_plugin(root)):
            commands.append("`memory-harness install`")
        console.say(f"Next: run {' and '.join(commands)}.")
    elif not report.mended:
        console.say("Nothing is missing.")
