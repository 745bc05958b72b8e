"""Which memory file a person means by what they typed."""

from __future__ import annotations

import os

from memory_harness.errors import Fault
from memory_harness.project import inventory
from memory_harness.project.file import File
from memory_harness.project.locations import FOLDER, STATE
from memory_harness.project.project import Project


def file_meant_by(project: Project, given: str | None) -> File:
    """`given` is a path from the current folder or the project, or a bare file name."""
    if given is None:
        return project.locations.progress()
    personal = inventory.user_preferences()
    if os.path.abspath(given) == personal.path:  # `rule drop` keeps a copy when it changes that.
        return personal
    known = [file.name for file in inventory.memory_files(project.locations)]
    branch_rules = project.locations.file_for("rules")
    if branch_rules.stamp():  # A bare name means the file that this branch writes.
        known = list(dict.fromkeys([branch_rules.name, *known]))
    relative = os.path.relpath(os.path.abspath(given), project.root)
    for name in known:
        if name.lower() in (relative.lower(), given.lower()) or name.endswith(f"/{given}"):
            return project.locations.named(name)
    for name in (relative, os.path.normpath(given)):
        if name.startswith(f"{FOLDER}/") and not name.startswith(STATE):
            return project.locations.own(project.locations.plain(name))
    raise Fault(f"{given} is not a memory file. Name one of: {', '.join(known)}.")
