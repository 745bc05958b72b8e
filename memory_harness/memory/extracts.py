"""What is worth showing of each memory file. It is cached, so a large file is cheap."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from memory_harness.errors import Fault
from memory_harness.memory.blocks import Block
from memory_harness.memory.decisions import cache as decided
from memory_harness.memory.progress.summary import Progress
from memory_harness.project import inventory
from memory_harness.project.file import File
from memory_harness.project.project import Project
from memory_harness.text import display

if TYPE_CHECKING:
    from memory_harness.project.locations import Role  # It exists only for the type checker.

_MOST_CONSTRAINTS = 100


class Extract(NamedTuple):
    name: str
    blocks: list[Block]  # In the order in which they should be kept.
    total: int  # How many pieces the file has in all.
    problem: str
    without: int = 0  # How many entries are left out as superseded.
    next_step: list[Block] = []


def _read(sources: list[File], *, from_newest: bool) -> dict[str, Any]:
    """The fields of one `Extract` for all the files. One that cannot be read costs only itself."""
    from memory_harness.memory import extracting  # The parser is loaded only on a cache miss.

    texts = {}
    problem = ""
    for file in sources:
        try:
            texts[file.name] = file.read()
        except Fault as fault:
            problem = str(fault)
    return extracting.cut(list(texts.values()), from_newest=from_newest) | {"problem": problem}


def _of_each(
    project: Project, cache: str, sources: list[File], *, from_newest: bool
) -> list[Extract]:
    def read_each() -> list[dict[str, Any]]:
        return [_read([file], from_newest=from_newest) for file in sources]

    stored = project.store.cached(cache, sources, read_each)
    return [Extract(file.name, **values) for file, values in zip(sources, stored, strict=True)]


def _of_role(project: Project, role: Role, *, from_newest: bool) -> Extract:
    """One extract of all the role's files, under the main one's name."""
    layers = project.locations.layers(role)
    stored = project.store.cached(role, layers, lambda: _read(layers, from_newest=from_newest))
    return Extract(project.locations.main(role).name, **stored)


def from_top(project: Project, cache: str, sources: list[File]) -> list[Extract]:
    return _of_each(project, cache, sources, from_newest=False)


def newest(project: Project, cache: str, sources: list[File]) -> list[Extract]:
    return _of_each(project, cache, sources, from_newest=True)


def requirements(project: Project) -> Extract:
    return from_top(project, "requirements", [project.locations.file_for("requirements")])[0]


def learned(project: Project, role: Role) -> Extract:
    return _of_role(project, role, from_newest=True)


def freeze_list(project: Project) -> Extract:
    return _of_role(project, "freeze", from_newest=False)


def constraints(project: Project) -> list[str]:
    """Those in the progress file, then those of the decisions in force, newest first."""

    def collect() -> list[str]:
        stated = [decision.field("constraints") for decision in reversed(decided.in_force(project))]
        distinct = [constraint for constraint in dict.fromkeys(stated) if constraint]
        return [display.clip(constraint, 300) for constraint in distinct[:_MOST_CONSTRAINTS]]

    of_decisions = project.store.cached(
        "constraints", inventory.decision_files(project.locations), collect
    )
    of_progress = [line.lstrip("-* ") for line in Progress(project).constraints.splitlines()]
    return of_progress + of_decisions
