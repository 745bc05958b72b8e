"""The files that decide which rules are in force. The check before a call loads this module."""

from __future__ import annotations

import os

from memory_harness.project.file import File
from memory_harness.project.locations import (
    BRANCH_FILES,
    BRANCHES,
    RULES,
    clone_rules_folder,
)
from memory_harness.system import files, platform

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.project import Project

NAME = BRANCH_FILES["rules"]


def in_clone(project: Project, name: str) -> str:
    return f"{clone_rules_folder(project.root, project.checkout)}/{name}"


def record(project: Project) -> str:
    return in_clone(project, "record.json")


def local(project: Project) -> File:
    path = in_clone(project, NAME)
    return File(path.removeprefix(f"{project.root}/"), path, None, allowed=True)


def of_user() -> File:
    path = platform.user_config(NAME)
    return File(path, path, None, allowed=True)


def names_in(root: str) -> list[str]:
    """The names that a checkout's own files of rules may have."""
    folders = files.names(f"{root}/{BRANCHES}")
    return [RULES, *(f"{BRANCHES}/{folder}/{NAME}" for folder in folders)]


def in_worktrees(project: Project) -> list[str]:
    """The paths that change when anyone edits the rules in any worktree, or git replaces them."""
    locations = project.locations
    paths = []
    for root in (project.root, *project.other_worktrees()):
        paths += [f"{root}/{name}" for name in (BRANCHES, *names_in(root))]
    if not os.path.lexists(f"{project.root}/{RULES}"):
        paths.append(locations.shared("rules").path)  # Its name may differ in case.
    if locations.private:
        paths.append(locations.main("rules").path)
    if project.checkout:
        paths.append(f"{project.checkout.common_folder()}/worktrees")
    return paths


def fetched(project: Project) -> list[str]:
    """A fetch can move the default branch while it is not checked out."""
    return [f"{project.checkout.folder}/FETCH_HEAD"] if project.checkout else []


def outside_worktrees(project: Project) -> list[str]:
    return [record(project), local(project).path, of_user().path]
