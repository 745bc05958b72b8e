"""The rules outside RULES.md: conventions, constraints, preferences and the freeze list."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from memory_harness.errors import Fault
from memory_harness.memory import amendments, writing
from memory_harness.memory.decisions import cache as decided
from memory_harness.memory.progress import summary
from memory_harness.project import inventory
from memory_harness.project.file import File, Inheriting
from memory_harness.project.locations import BOOT
from memory_harness.project.project import Project
from memory_harness.rules import older_forms
from memory_harness.rules.older_forms import Form
from memory_harness.rules.rule import PROJECT, USER, Rule
from memory_harness.system import platform
from memory_harness.text import decoding

_CONVENTIONS = f"{BOOT}/20-conventions.md"


class _Change(NamedTuple):
    file: File
    data: bytes


def listed(project: Project) -> list[Rule]:
    """Words that stand in several places are listed for each. A broken file is left out."""
    rules = []
    for form in _forms(project):
        rules += _rules_in(form)
    for rule in rules:
        if rule.source == inventory.user_preferences().name:
            rule.place = USER
    for decision in decided.in_force(project):
        rules += [entry.as_rule(decision.path) for entry in older_forms.constraints_of(decision)]
    return list({(rule.id, rule.source): rule for rule in rules}.values())


def drop(project: Project, rule_id: str, place: str = PROJECT) -> list[Rule]:
    """Returns what was taken out. The caller has the memory lock."""
    personal = inventory.user_preferences()
    with contextlib.ExitStack() as locks:
        locks.enter_context(project.store.lock("progress", writing.WAIT_SECONDS))
        dropped = [rule for rule in listed(project) if (rule.id, rule.place) == (rule_id, place)]
        sources = {rule.source for rule in dropped}
        if personal.name in sources:
            locks.enter_context(platform.Lock(f"{personal.path}.lock", writing.WAIT_SECONDS))
        # Every refusal comes before the first write.
        changes = [_change(form, rule_id) for form in _forms_to_change(project, sources, rule_id)]
        for change in changes:
            _refuse_if_not_ours(project, change.file, rule_id)
        before = summary.Progress(project).digest
        for change in changes:
            amendments.make_exactly(project, change.file, change.data)
        after = summary.Progress(project).digest
        if after != before:
            amendments.note(project.store, amendments.DROPPED_CONSTRAINTS, before, after)
    return dropped


def _forms(project: Project) -> Iterator[Form]:
    """All but the decisions, which are costly to read and have a cache of their own."""
    locations = project.locations
    for name in locations.everywhere(_CONVENTIONS):
        yield Form(locations.named(name))
    yield older_forms.Progress(locations.progress())
    for file in (*locations.layers("preferences"), inventory.user_preferences()):
        yield older_forms.Preferences(file)
    for file in locations.layers("freeze"):
        yield older_forms.FreezeList(file, project.root, is_enforced=project.config.guards.frozen)


def _rules_in(form: Form) -> list[Rule]:
    try:
        content = form.file.read(masked=False)
    except Fault:
        return []  # The bundle reports it.
    return [entry.as_rule(_read_from(form.file).name) for entry in form.entries(content)]


def _read_from(file: File) -> File:
    return file.source if isinstance(file, Inheriting) else file


def _forms_to_change(project: Project, sources: set[str], rule_id: str) -> Iterator[Form]:
    for form in _forms(project):
        if _read_from(form.file).name not in sources:
            continue
        if isinstance(form, older_forms.Progress):
            yield from map(older_forms.Progress, _progress_files(project, rule_id))
        else:
            yield form
    for file in inventory.decision_files(project.locations):
        if file.name in sources:
            yield older_forms.Decisions(file, decided.replaced(project))


def _progress_files(project: Project, rule_id: str) -> list[File]:
    """The file in force, and the one from which the constraint would come back after a merge.

    That is the main file, or else the folder of the branch that laid the constraint down.
    """

    def has_it(file: File) -> bool:
        return any(rule.id == rule_id for rule in _rules_in(older_forms.Progress(file)))

    locations = project.locations
    in_force = locations.progress()
    if not locations.branch().folder:
        return [in_force]
    main = locations.main("progress")
    if not main.stamp():  # The repository's own file stands for the private one.
        main = Inheriting(main, locations.shared("progress"))
    if has_it(main):
        origins = [main]
    else:
        others = inventory.other_progress(locations)
        origins = [file for file in others if _may_write(project, file) and has_it(file)]
    # A branch that has not written its own file goes on reading the other.
    if _read_from(in_force).name in {_read_from(file).name for file in origins}:
        return origins
    return [in_force, *origins]


def _change(form: Form, rule_id: str) -> _Change:
    data = form.file.read_bytes() or b""
    # One cut at a time, so that the lines between two cuts keep their endings.
    for content in form.cuts(form.file.read(masked=False), rule_id):
        data = decoding.amended(data, content)
    return _Change(form.file, data)


def _may_write(project: Project, file: File) -> bool:
    private = project.locations.private
    is_personal = file.name == inventory.user_preferences().name
    return not private or is_personal or file.name.startswith(f"{private}/")


def _refuse_if_not_ours(project: Project, file: File, rule_id: str) -> None:
    if not _may_write(project, file):
        raise Fault(
            f"{rule_id} stands in {file.name}, which is the repository's own, and private memory "
            "never writes those. Delete it there by hand, or add a rule that overrides it."
        )
