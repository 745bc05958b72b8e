"""The `drill` command."""

from __future__ import annotations

import click

from memory_harness.cli import console
from memory_harness.views.drill import answers


@click.command()
@console.json_option
def drill(as_json: bool) -> None:
    """Answer six questions from the bundle alone. Exits 1 if one is unanswered.

    \b
    Example:
      memory-harness drill
    """
    results = answers(console.current_project())
    if as_json:
        console.say_json([result.model_dump() for result in results])
    else:
        for result in results:
            words = result.answer or f"UNANSWERED. Run `{result.fix}`."
            console.say(f"{result.question}: {words}", fg=None if result.answer else "red")
    raise click.exceptions.Exit(0 if all(result.answer for result in results) else 1)
