"""Decisions as `decisions` lists and shows them."""

from __future__ import annotations

from pydantic import BaseModel

from memory_harness.memory import markdown
from memory_harness.memory.decisions import lookup, statuses
from memory_harness.memory.decisions import read as decisions
from memory_harness.memory.decisions.read import Decision
from memory_harness.project import inventory
from memory_harness.project.project import Project

NAME_RECORDS = "Name each record by its number, like 0007-title.md."


class Listed(BaseModel):
    id: str
    title: str
    date: str
    status: str  # In force: active, archived. Not: proposed, rejected, superseded, unclear.
    stated: str  # Its status in its own words, if it has any.
    pinned: bool
    path: str
    line: int
    text: str  # As written, with secrets masked.


def _in_own_words(decision: Decision) -> str:
    stated = [words.replace("**", "") for _, words in decision.stated if words]
    if decision.status == statuses.UNCLEAR:
        stated += decision.opening.values()
    return stated[0] if stated else ""


def _listed(project: Project, found: list[Decision]) -> list[Listed]:
    locations = project.locations
    paths = {decision.path for decision in found}
    lines = {path: locations.named(path).read().split("\n") for path in paths}
    current = {file.name for file in inventory.current_decisions(locations)}
    return [
        Listed(
            id=decision.id,
            title=decision.title,
            date=decision.date,
            status=decision.status or ("active" if decision.path in current else "archived"),
            stated=_in_own_words(decision),
            pinned=decision.pinned,
            path=decision.path,
            line=decision.start + 1,
            text="\n".join(lines[decision.path][decision.start : decision.end]),
        )
        for decision in found
    ]


def everything(project: Project) -> list[Listed]:
    """The archive first, and each file's oldest first."""
    return _listed(project, lookup.all_decisions(project))


def unread_records(project: Project) -> list[str]:
    """The Markdown files in the folder of records whose names hold no number."""
    locations = project.locations
    names = locations.names_in(locations.records_folder) if locations.records_folder else []
    unread = []
    for name in names:
        is_about_folder = name.lower().endswith(("/readme.md", "/index.md", "template.md"))
        if name.lower().endswith(".md") and not (is_about_folder or locations.named(name).record):
            unread.append(name)
    return unread


def unlisted(project: Project) -> list[str]:
    """Where each section begins whose lists, tables or paragraphs are in no listed decision."""
    places: dict[object, str] = {}
    for file in inventory.current_decisions(project.locations):
        content = file.read()
        found = decisions.parse(content, file.name, (), file.record)
        starts = {decision.start for decision in found}
        headers: set[int] = set()  # The lines above the rows of each table of decisions.
        for header, *rows in markdown.tables(markdown.parse(content)):
            if rows and rows[0].start in starts:
                headers.update(range(header.start, rows[0].start))
        for unit in markdown.parse(decisions.prose_between(content, found)):
            is_preface = unit.kind == "text" and all(parent.level == 1 for parent in unit.parents)
            if not (unit.title or is_preface or unit.start in headers):
                places.setdefault((file.name, unit.parents), f"{file.name}:{unit.start + 1}")
    return list(places.values())


def find_listed(project: Project, wanted: str) -> Listed:
    return _listed(project, [lookup.find(project, wanted)])[0]
