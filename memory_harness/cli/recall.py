"""The `recall` command."""

from __future__ import annotations

import os
import sys
import textwrap
from collections.abc import Iterable, Sequence

import click

from memory_harness.actions.recall import best_hits
from memory_harness.cli import console
from memory_harness.messages import recall_messages
from memory_harness.recall.index import Hit
from memory_harness.recall.ranking import Scope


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
@console.since_option
@click.option("--mine", is_flag=True, help="Only your own words, from the journals.")
@console.json_option
def recall(query: tuple[str, ...], most: int, since: float, mine: bool, as_json: bool) -> None:
    """Search the memory. What is in force comes first, then your own words, then history.

    That includes notes, the archive, checkpoints, commits and the journals. --since leaves out
    whatever has no date. --mine is refused if bundle.requests is false.

    With QUERY `-`, reads one query a line; with --json, prints one list a line.

    \b
    Example:
      memory-harness recall "why not redis" -k 3
      memory-harness recall invoices --mine --since 7d
    """
    project = console.current_project()
    is_batch = query == ("-",)
    if is_batch:
        queries = [line.decode("utf-8", "replace") for line in sys.stdin.buffer.read().splitlines()]
    else:
        queries = [" ".join(query)]
    for hits in best_hits(project, queries, most, Scope(since, mine), console.warn, _progress):
        if as_json:
            console.say_json([_as_json(hit) for hit in hits], indent=None if is_batch else 2)
        else:
            _show(hits, project.root)


def _as_json(hit: Hit) -> dict[str, object]:
    score = float(f"{hit.score:.5g}")
    return {
        "path": hit.path,
        "line": hit.line,
        "text": hit.text,
        "score": score,
        "place": hit.place,
    }


def _show(hits: list[Hit], root: str) -> None:
    here = console.here()
    for hit in hits:
        if not os.path.isabs(hit.path):  # So that it opens from a subfolder too.
            hit.path = os.path.relpath(os.path.join(root, hit.path), here)
        console.say(hit.place, bold=True)
        console.say(textwrap.indent(hit.text, "  "))
    if not hits:
        console.say(recall_messages.NOTHING_MATCHES)
