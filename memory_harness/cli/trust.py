"""The `trust` command."""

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
        console.say(f"No command is trusted in {project.root}")
        return
    command = project.config.verify.command
    shown = approval.shown(command)
    approval.trust(project.root, command)
    console.say(f"Trusted in {project.root}:")
    click.echo(f"  {shown}")  # Unmasked: what looks like a secret could hide part of the command.
    when = "by `verify`"
    if project.config.verify.at_start:
        when += " and at each session start"
    console.say(f"It runs {when}, with whatever code the project then holds.")
