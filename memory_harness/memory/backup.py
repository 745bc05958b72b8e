"""A copy of the private memory in git's own folder, since no commit holds one."""

from __future__ import annotations

import os

from memory_harness.errors import Fault
from memory_harness.project.branch import PROGRESS
from memory_harness.project.locations import vault
from memory_harness.system import files
from memory_harness.text import decoding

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


def lines_file(repository: Repository) -> str:
    return f"{vault(repository)}/progress-lines"


def lines_ever(repository: Repository) -> set[str]:
    """The digest of each line that the main progress file has had, as git's history would show.

    By these `gc` tells a branch's own items from those that it copied when it was cut.
    """
    return set((files.read(lines_file(repository)) or b"").decode("ascii", "replace").split())


def _note_lines(repository: Repository, data: bytes) -> None:
    try:
        lines = decoding.decode(data, PROGRESS).split("\n")
    except Fault:
        return  # No branch can start from it either.
    if new := {files.digest(line.rstrip()) for line in lines} - lines_ever(repository):
        files.append_line(lines_file(repository), " ".join(sorted(new)).encode())


def refresh(project: Project) -> None:
    if not (project.repository and project.locations.private):
        return
    home = os.path.join(project.root, project.locations.private)
    copy = folder(project.repository)
    names = names_under(home)
    for name in names:
        try:
            if files.changed_at(f"{home}/{name}") >= files.changed_at(f"{copy}/{name}"):
                data = files.read(f"{home}/{name}", follow=False) or b""
                if name == PROGRESS:
                    _note_lines(project.repository, data)
                files.replace(f"{copy}/{name}", data)
        except (OSError, Fault):
            continue  # A sandbox bars git's folder to commands. The next hook is outside it.
    for name in set(names_under(copy)) - set(names) if names else ():
        files.remove(f"{copy}/{name}")
