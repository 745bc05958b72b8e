"""Decisions as `decisions` lists and shows them."""

from __future__ import annotations

from pydantic import BaseModel

from memory_harness.memory import entries
from memory_harness.memory.decisions import Decision
from memory_harness.project.project import Project


class Listed(BaseModel):
    id: str
    title: str
    date: str
    status: str  # In force: active, archived. Not: proposed, rejected, superseded.
    pinned: bool
    path: str
    line: int
    text: str  # As written, with secrets masked.


def _listed(project: Project, found: list[Decision]) -> list[Listed]:
    locations = project.locations
    lines = {path: locations.named(path).read().split("\n") for path in {d.path for d in found}}
    current = {file.name for file in locations.current_decisions()}
    return [
        Listed(
            id=d.id,
            title=d.title,
            date=d.date,
            status=d.status or ("active" if d.path in current else "archived"),
            pinned=d.pinned,
            path=d.path,
            line=d.start + 1,
            text="\n".join(lines[d.path][d.start : d.end]),
        )
        for d in found
    ]


def everything(project: Project) -> list[Listed]:
    """The archive first, and each file's oldest first."""
    return _listed(project, entries.all_decisions(project))


def one(project: Project, wanted: str) -> Listed:
    return _listed(project, [entries.find(project, wanted)])[0]
