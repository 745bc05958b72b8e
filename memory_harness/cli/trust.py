"""trust."""

from __future__ import annotations

import click

from memory_harness.cli import console
from memory_harness.verification import approval


@click.command()
@click.option("--revoke", is_flag=True, help="Withdraw the approval.")
def trust(revoke: bool) -> None:
    """Approve this project's verify.command. A change to it needs approval again.

    \b
    Example:
      memory-harness trust
    """
    project = console.current_project()
    if revoke:
        approval.revoke(project.root)
        return console.say(f"No command is trusted in {project.root}")
    command = project.config.verify.command
    shown = approval.shown(command)
    approval.trust(project.root, command)
    console.say(f"Trusted in {project.root}:")
    click.echo(f"  {shown}")  # Unmasked: what looks like a secret could hide part of the command.
    settings = project.config.verify
    uses = ["by `verify`", *["at each session start"] * settings.at_start]
    return console.say(f"It runs {' and '.join(uses)}, with whatever code the project then holds.")
