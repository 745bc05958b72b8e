"""The memory files that still hold a text. Those are the user's to edit."""

import os
from collections.abc import Collection
from pathlib import Path

from memory_harness.forgetting import kept_rules, scrubbing
from memory_harness.forgetting.wanted import Wanted
from memory_harness.memory import backup
from memory_harness.project import inventory, locations
from memory_harness.project.locations import FOLDER
from memory_harness.project.project import Project
from memory_harness.rules import places as rule_places
from memory_harness.setup import skills


def files_holding(projects: list[Project], wanted: Wanted) -> dict[str, list[str]]:
    """The texts that each file holds, by its path. An unreadable file is listed with none.

    A rule that is in force here but stands in none of these files is listed by its id.
    """
    paths = {inventory.user_preferences().path, rule_places.of_user().path}
    for project in projects:
        paths.update(_memory_of(project))
    found = _search(sorted(paths), wanted)
    for project in projects:
        found |= _search(_spare_copies(project, named=found), wanted)
    found |= kept_rules.in_no_file(projects, wanted)
    return found


def _memory_of(project: Project) -> list[str]:
    places = project.locations
    named = [
        *inventory.memory_files(places),
        *inventory.other_progress(places),
        *inventory.decision_files(places),
        places.shared("requirements"),
        places.shared("features"),
        rule_places.local(project),
    ]
    paths = [file.path for file in named if file.allowed and not file.is_withheld()]
    paths += [f"{project.root}/{name}" for name in skills.users_own(Path(project.root))]
    state = Path(locations.state_folder(project.root))
    for home in {FOLDER, places.private or FOLDER}:
        for path in Path(project.root, home).rglob("*"):
            if not (path.is_symlink() or path.is_relative_to(state)):
                paths.append(str(path))
    return paths


def _spare_copies(project: Project, named: Collection[str]) -> list[str]:
    """The backup of private memory follows its files, so it matters only where it lags behind."""
    if not (project.repository and project.locations.private):
        return []
    backup.refresh(project)
    home = os.path.join(project.root, project.locations.private)
    copy = backup.folder(project.repository)
    return [f"{copy}/{name}" for name in backup.names_under(copy) if f"{home}/{name}" not in named]


def _search(paths: list[str], wanted: Wanted) -> dict[str, list[str]]:
    found = {}
    for path in filter(os.path.isfile, paths):
        try:
            if texts := scrubbing.found_in(path, wanted):
                found[path] = texts
        except OSError:
            found[path] = []
    return found
