"""recall."""

from __future__ import annotations

import sys
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from memory_harness.cli import console
from memory_harness.recall import search
from memory_harness.setup import skills
from memory_harness.text import display


def _progress(batches: Sequence[int]) -> Iterable[int]:
    hidden = len(batches) < 3 or not sys.stderr.isatty()
    with click.progressbar(batches, label="Embedding", file=sys.stderr, hidden=hidden) as bar:
        yield from bar


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("query", nargs=-1, required=True)
@click.option(
    "-k",
    "most",
    type=click.IntRange(1, 1000),
    default=5,
    show_default=True,
    help="How many results.",
)
@console.json_option
def recall(query: tuple[str, ...], most: int, as_json: bool) -> None:
    """Search the memory. That includes notes, the archive, checkpoints, commits and the journal.

    With QUERY `-`, reads one query a line; with --json, prints one list a line.

    \b
    Example:
      memory-harness recall "why not redis" -k 3
    """
    project = console.current_project()
    batch = query == ("-",)
    lines = sys.stdin.buffer.read().splitlines() if batch else []
    queries = [line.decode("utf-8", "replace") for line in lines] if batch else [" ".join(query)]
    written = skills.users_own(Path(project.root))
    for hits in search.search(project, queries, most, written, console.warn, _progress):
        if as_json:
            rows = [
                {"path": h.path, "line": h.line, "text": h.text, "score": float(f"{h.score:.5g}")}
                for h in hits
            ]
            console.say_json(rows, indent=None if batch else 2)
            continue
        for hit in hits:
            console.say(f"{display.path_name(hit.path)}:{hit.line}", bold=True)
            console.say(textwrap.indent(hit.text, "  "))
        if not hits:
            console.say("Nothing matches. Try other words.")
