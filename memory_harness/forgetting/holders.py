"""The memory files that still hold a text. Those are the user's to edit."""

from __future__ import annotations

import os
from pathlib import Path

from memory_harness.forgetting import scrubbing
from memory_harness.forgetting.wanted import Wanted
from memory_harness.memory import backup
from memory_harness.project import locations
from memory_harness.project.locations import FOLDER
from memory_harness.project.project import Project
from memory_harness.setup import skills


def among(projects: list[Project], wanted: Wanted) -> list[str]:
    """Absolute paths."""
    paths = {locations.user_preferences().path}
    for project in projects:
        paths.update(_memory_of(project))
    found = [path for path in sorted(paths) if _may_hold(path, wanted)]
    for project in projects:
        found += _in_spare_copy(project, wanted, found)
    return list(dict.fromkeys(found))


def _memory_of(project: Project) -> list[str]:
    places = project.locations
    named = [*places.memory_files(), *places.other_progress(), *places.decision_files()]
    named += [places.shared("requirements"), places.shared("features")]
    paths = [file.path for file in named if file.allowed and not file.is_withheld()]
    paths += [f"{project.root}/{name}" for name in skills.users_own(Path(project.root))]
    state = Path(locations.state_folder(project.root))
    for home in {FOLDER, places.private or FOLDER}:
        for path in Path(project.root, home).rglob("*"):
            if not (path.is_symlink() or path.is_relative_to(state)):
                paths.append(str(path))
    return paths


def _in_spare_copy(project: Project, wanted: Wanted, known: list[str]) -> list[str]:
    """The copy of private memory follows the files. One that could not is named itself."""
    if not (project.repository and project.locations.private):
        return []
    backup.refresh(project)
    home = os.path.join(project.root, project.locations.private)
    copy = backup.folder(project.repository)
    names = [name for name in backup.names_under(copy) if f"{home}/{name}" not in known]
    return [f"{copy}/{name}" for name in names if _may_hold(f"{copy}/{name}", wanted)]


def _may_hold(path: str, wanted: Wanted) -> bool:
    try:
        return os.path.isfile(path) and scrubbing.holds(path, wanted)
    except OSError:
        return True
