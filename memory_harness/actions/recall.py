"""A search that a command or a tool asks for."""

from __future__ import annotations

from pathlib import Path

from memory_harness.project.project import Project
from memory_harness.recall import search
from memory_harness.recall.index import Hit
from memory_harness.recall.ranking import Scope
from memory_harness.setup import skills


def best_hits(
    project: Project,
    queries: list[str],
    most: int,
    scope: Scope,
    warn: search.Warn,
    progress: search.Progress = iter,
) -> list[list[Hit]]:
    """For each query, in the memory and in the skills that the user wrote."""
    users_skills = skills.users_own(Path(project.root))
    return search.search(project, queries, most, scope, users_skills, warn, progress)
