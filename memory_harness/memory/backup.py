"""A copy of the private memory in git's own folder, since no commit holds one."""

import os

from memory_harness.errors import Fault
from memory_harness.project.locations import PROGRESS, vault
from memory_harness.project.project import Project
from memory_harness.system import files
from memory_harness.system.git_files import Checkout
from memory_harness.text import decoding


def folder(checkout: Checkout) -> str:
    return f"{vault(checkout)}/copy"


def names_under(top: str) -> list[str]:
    found = []
    for place, folders, names in os.walk(top):
        folders[:] = [name for name in folders if name != ".git"]
        found += [f"{place}/{name}"[len(top) + 1 :] for name in names]
    return sorted(found)


def lines_file(checkout: Checkout) -> str:
    return f"{vault(checkout)}/progress-lines"


def lines_ever(checkout: Checkout) -> set[str]:
    """The digest of each line that the main progress file has had, as git's history would show.

    By these `gc` tells a branch's own items from those that it copied when it was cut.
    """
    digests = files.read(lines_file(checkout)) or b""
    return set(digests.decode("ascii", "replace").split())


def _note_lines(checkout: Checkout, data: bytes) -> None:
    try:
        lines = decoding.decode(data, PROGRESS).split("\n")
    except Fault:
        return  # No branch can start from it either.
    if new := {files.digest(line.rstrip()) for line in lines} - lines_ever(checkout):
        files.append_line(lines_file(checkout), " ".join(sorted(new)).encode())


def refresh(project: Project) -> None:
    if not (project.checkout and project.locations.private):
        return
    home = os.path.join(project.root, project.locations.private)
    copy = folder(project.checkout)
    names = names_under(home)
    for name in names:
        try:
            if files.changed_at(f"{home}/{name}") >= files.changed_at(f"{copy}/{name}"):
                data = files.read(f"{home}/{name}", follow=False) or b""
                if name == PROGRESS:
                    _note_lines(project.checkout, data)
                files.replace(f"{copy}/{name}", data)
        except (OSError, Fault):
            continue  # A sandbox bars git's folder to commands. The next hook is outside it.
    if not names:
        return  # If the whole folder has been deleted, the copy is all that is left.
    for name in set(names_under(copy)) - set(names):
        files.remove(f"{copy}/{name}")
