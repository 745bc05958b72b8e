"""A copy of the private memory in git's own folder, since no commit holds one."""

from __future__ import annotations

import os

from memory_harness.errors import Fault
from memory_harness.project.locations import vault
from memory_harness.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.project import Project
    from memory_harness.system.git import Repository


def folder(repository: Repository) -> str:
    return f"{vault(repository)}/copy"


def names_under(top: str) -> list[str]:
    found = []
    for place, folders, names in os.walk(top):
        folders[:] = [name for name in folders if name != ".git"]
        found += [f"{place}/{name}"[len(top) + 1 :] for name in names]
    return sorted(found)


def refresh(project: Project) -> None:
    if not (project.repository and project.locations.private):
        return
    home, copy = os.path.join(project.root, project.locations.private), folder(project.repository)
    names = names_under(home)
    for name in names:
        try:
            if files.changed_at(f"{home}/{name}") >= files.changed_at(f"{copy}/{name}"):
                files.replace(f"{copy}/{name}", files.read(f"{home}/{name}", follow=False) or b"")
        except (OSError, Fault):
            continue  # A sandbox bars git's folder to commands. The next hook is outside it.
    for name in set(names_under(copy)) - set(names) if names else ():
        files.remove(f"{copy}/{name}")
