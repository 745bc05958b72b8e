"""The `boot` command."""

from __future__ import annotations

import click

from memory_harness.bundle import bundle
from memory_harness.cli import console
from memory_harness.session import lookup


@click.command()
@console.host_option
def boot(host: str) -> None:
    """Print the bundle that a new session would get.

    \b
    Example:
      memory-harness boot
    """
    project = console.current_project()
    built = bundle.preview(project, host, lookup.calling(project.store))
    console.say(built.text)
    for problem in built.problems:
        console.warn(problem)
