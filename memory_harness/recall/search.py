"""The `recall` command's search: of every source, by meaning too if that is switched on."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from memory_harness.errors import Fault
from memory_harness.messages import recall_messages
from memory_harness.project.project import Project
from memory_harness.recall import index, sources
from memory_harness.recall.everything import everything
from memory_harness.recall.index import Hit, Index
from memory_harness.recall.ranking import Closeness, Ranking, Scope
from memory_harness.system import platform
from memory_harness.text import display

_WAIT_SECONDS = 120

Warn = Callable[[str], None]
Progress = Callable[[Sequence[int]], Iterable[int]]


def search(
    project: Project,
    queries: list[str],
    most: int,
    scope: Scope,
    skills: list[str],
    warn: Warn,
    progress: Progress,
) -> list[list[Hit]]:
    """The best hits for each query. `skills` names the files of those to search as well."""
    if scope.mine and not project.config.bundle.requests:
        raise Fault(
            "The user's words are not kept or searched, because bundle.requests is false. "
            "Search without `mine`."
        )

    def answer(opened: Index) -> list[list[Hit]]:
        offered = {source.name for source in sources.offered(project)}
        for problem in opened.follow(everything(project, skills), offered, complete=True):
            warn(recall_messages.not_searched(problem))
        ranking = Ranking(opened, _closeness(project, opened, warn, progress), scope)
        found = [ranking.best(display.printable(query), most) for query in queries]
        if ranking.left_out_undated:
            warn(recall_messages.UNDATED_LEFT_OUT)
        return found

    try:
        return index.using(project.store, answer, _WAIT_SECONDS)
    except (OSError, Fault):
        return index.at(":memory:", answer)  # Slower, but a read-only checkout can be searched.


def _closeness(project: Project, opened: Index, warn: Warn, progress: Progress) -> Closeness:
    if project.config.recall.semantic:
        try:
            return _by_meaning(project, opened, warn, progress)
        except ImportError:
            warn(recall_messages.NEEDS_THE_EXTRA)
        except Fault as fault:
            warn(recall_messages.searching_by_keyword(str(fault)))
    return lambda _: {}


def _by_meaning(project: Project, opened: Index, warn: Warn, progress: Progress) -> Closeness:
    from memory_harness.recall import semantic  # Its libraries may not be installed.

    model = project.config.recall.model
    folder = Path(project.root, platform.expand(model))
    embedder = semantic.Embedder(str(folder) if folder.is_dir() else model)
    meanings = semantic.Meanings(opened, embedder, progress)

    def closeness(query: str) -> dict[int, float]:
        if embedder.can_read(query):
            return meanings.closeness(query)
        warn(recall_messages.searching_by_keyword(recall_messages.unknown_script(model)))
        return {}

    return closeness
