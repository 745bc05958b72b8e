"""The `remember` command."""

from __future__ import annotations

import click

from memory_harness.cli import console
from memory_harness.errors import Fault
from memory_harness.memory import lessons


@click.command()
@click.argument("kind", type=click.Choice(["lesson", "preference"]))
@click.argument("text")
@click.option(
    "--user", is_flag=True, help="A preference for all your projects. A project's own wins."
)
@console.keywords_option
def remember(kind: str, text: str, user: bool, keywords: tuple[str, ...]) -> None:
    """Append a dated lesson or preference. Only an exact repeat is left out.

    \b
    Example:
      memory-harness remember lesson "The payment tests need TZ=UTC"
    """
    if user and kind == "lesson":
        raise Fault("Only preferences cross projects. Leave out --user.")
    project = None if user else console.current_project()
    console.say(lessons.remember(project, kind, text, keywords))
