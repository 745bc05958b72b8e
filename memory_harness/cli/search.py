"""recall."""

from __future__ import annotations

import sys
import textwrap
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import click

from memory_harness.cli import console
from memory_harness.errors import Fault
from memory_harness.project.project import Project
from memory_harness.recall import index, sources, terms
from memory_harness.recall.everything import everything
from memory_harness.recall.index import Hit, Index
from memory_harness.setup import skills
from memory_harness.text import display

_WAIT_SECONDS = 120


def _progress(batches: Sequence[int]) -> Iterable[int]:
    hidden = len(batches) < 3 or not sys.stderr.isatty()
    with click.progressbar(batches, label="Embedding", file=sys.stderr, hidden=hidden) as bar:
        yield from bar


def _searcher(project: Project, opened: Index, most: int) -> Callable[[str], list[Hit]]:
    if project.config.recall.semantic:
        try:
            from memory_harness.recall import semantic

            model = project.config.recall.model
            folder = Path(project.root, Path(model).expanduser())
            embedder = semantic.Embedder(str(folder) if folder.is_dir() else model)
            hybrid = semantic.Hybrid(opened, embedder, _progress)
            return lambda query: hybrid.search(query, terms.asked(query, singles=True), most)
        except ImportError:
            console.warn(
                "recall.semantic needs the `semantic` extra: run `./install.sh --semantic`."
            )
        except Fault as fault:
            console.warn(f"{fault} Searching by keyword.")
    return lambda query: opened.search(terms.asked(query, singles=True), most)


def _search(project: Project, queries: list[str], most: int) -> list[list[Hit]]:
    def answer(opened: Index) -> list[list[Hit]]:
        root = Path(project.root)
        written = [str(s.path.relative_to(root)) for s in skills.in_project(root) if not s.shipped]
        offered = {source.name for source in sources.offered(project)}
        for problem in opened.follow(everything(project, written), offered, complete=True):
            console.warn(f"Not searched: {problem}")
        search = _searcher(project, opened, most)
        return [search(query) for query in queries]

    try:
        return index.using(project.store, answer, _WAIT_SECONDS)
    except (OSError, Fault):
        return index.at(":memory:", answer)  # Slower, but a read-only checkout can be searched.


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
    """Search the memory. That includes notes, the archive, checkpoints and commit messages.

    With QUERY `-`, reads one query a line; with --json, prints one list a line.

    \b
    Example:
      memory-harness recall "why not redis" -k 3
    """
    project, batch = console.current_project(), query == ("-",)
    lines = sys.stdin.buffer.read().splitlines() if batch else []
    queries = [line.decode("utf-8", "replace") for line in lines] if batch else [" ".join(query)]
    for hits in _search(project, [display.printable(q) for q in queries], most):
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
