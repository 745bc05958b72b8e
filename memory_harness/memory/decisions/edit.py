"""Recording a decision."""

from __future__ import annotations

import os
from collections.abc import Sequence

from memory_harness.memory import writing
from memory_harness.memory.decisions import dictated, lookup, records, superseding
from memory_harness.memory.decisions import read as decisions
from memory_harness.memory.decisions.read import Decision
from memory_harness.memory.markdown import given
from memory_harness.project.file import File
from memory_harness.project.locations import ARCHIVE
from memory_harness.project.project import Project


def fields_of(
    why: str,
    rejected: Sequence[str],
    constraints: Sequence[str],
    keywords: Sequence[str],
    *,
    pin: bool,
) -> list[tuple[str, str]]:
    fields = [("Why", why)]
    fields += [("Rejected", option) for option in rejected]
    fields += [("Constraint", rule) for rule in constraints]
    if pin:
        fields.append(("Pinned", "yes"))
    if listed := writing.keyword_list(keywords):
        fields.append(("Keywords", listed))
    return fields


def decide(
    project: Project,
    title: str,
    fields: Sequence[tuple[str, str]],
    supersedes: str | None = None,
) -> tuple[str, str]:
    """Record a decision. Returns its id and the name of its file."""
    checked = [(name, given.one_line(value, name)) for name, value in fields]
    title = given.one_line(title, "The title")
    locations = project.locations
    with project.store.lock("memory", writing.WAIT_SECONDS):
        old = lookup.find(project, supersedes) if supersedes is not None else None
        if old:
            checked.append(("Supersedes", old.id))
        if locations.records_folder and not locations.private:
            file, content = records.next_record(locations, title, checked, writing.today())
        else:
            file = locations.decisions()
            content = _with_entry(file.read(masked=False), title, checked)
        new_id = _read_back(file, content, title, checked).id
        file.write(content)
        if old and _may_mark(project, old, file.name):
            old_file = locations.named(old.path)
            before = old_file.read(masked=False)
            old_file.write(superseding.marked(before, old, new_id, is_record=bool(old_file.record)))
    return new_id, file.name


def _free_id(content: str) -> str:
    """The id is random, so that branches cannot clash."""
    while True:
        new_id = f"D-{os.urandom(3).hex()}"
        if new_id not in content:
            return new_id


def _with_entry(content: str, title: str, fields: list[tuple[str, str]]) -> str:
    new_id = _free_id(content)
    lines = [f"## {new_id}: {title} ({writing.today()})"]
    lines += [f"- {name}: {value}" for name, value in fields]
    block = "\n".join([*map(given.shielded, lines), dictated.end_mark(new_id)])
    return writing.appended(content, block, "Decisions")


def _read_back(file: File, content: str, title: str, fields: list[tuple[str, str]]) -> Decision:
    """The decision that `content` ends with, provided that it is read as it was given."""
    found = decisions.parse(content, file.name, (), file.record)
    last = max(found, key=lambda decision: decision.start, default=None)
    if last and last.title == title and not last.status:
        values_read = [value for values in last.fields.values() for value in values]
        if all(value in values_read for _, value in fields):
            return last
    raise given.would_be_misread("The decision", file.name)


def _may_mark(project: Project, old: Decision, written: str) -> bool:
    """Whether to mark the old decision as superseded in its own file.

    A file that another branch may change too is left alone: the new entry's word is enough.
    """
    locations = project.locations
    if locations.named(old.path).record:
        return not locations.private
    on_main = locations.decisions().name == locations.main("decisions").name
    ours = (locations.own(ARCHIVE).name, locations.decisions().name)
    return old.path == written or (on_main and old.path.startswith(ours))
