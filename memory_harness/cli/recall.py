"""The `recall` command."""

from __future__ import annotations

import sys
import textwrap
from collections.abc import Iterable, Sequence

import click

from memory_harness.actions.recall import best_hits
from memory_harness.cli import console
from memory_harness.messages import recall_messages
from memory_harness.recall.index import Hit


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
    is_batch = query == ("-",)
    if is_batch:
        queries = [line.decode("utf-8", "replace") for line in sys.stdin.buffer.read().splitlines()]
    else:
        queries = [" ".join(query)]
    for hits in best_hits(project, queries, most, console.warn, _progress):
        if as_json:
            console.say_json([_as_json(hit) for hit in hits], indent=None if is_batch else 2)
        else:
            _show(hits)


def _as_json(hit: Hit) -> dict[str, object]:
    score = float(f"{hit.score:.5g}")
    return {"path": hit.path, "line": hit.line, "text": hit.text, "score": score}


def _show(hits: list[Hit]) -> None:
    for hit in hits:
        console.say(hit.place, bold=True)
        console.say(textwrap.indent(hit.text, "  "))
    if not hits:
        console.say(recall_messages.NOTHING_MATCHES)
