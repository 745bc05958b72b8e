"""drill."""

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
    found = answers(console.current_project())
    if as_json:
        console.say_json([answer.model_dump() for answer in found])
    for answer in () if as_json else found:
        said = answer.answer or f"UNANSWERED. Run `{answer.fix}`."
        console.say(f"{answer.question}: {said}", fg=None if answer.answer else "red")
    raise click.exceptions.Exit(0 if all(answer.answer for answer in found) else 1)
