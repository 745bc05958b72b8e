"""What a commit would hold, after the commands before it in the line have written and staged."""

import glob
import os
from collections.abc import Iterable

from memory_harness.calls.git_words import Git
from memory_harness.system import platform
from memory_harness.system.git import Repository
from memory_harness.text import globs


class Staging:
    def __init__(self) -> None:
        self._made: list[str] = []  # Absolute, as are the removed paths.
        self._removed: list[str] = []
        # Each `git add` or the like, with its folder and with what had been removed by then.
        self._steps: list[tuple[Git, str, list[str]]] = []

    def files_changed(self, folder: str, made: list[str], removed: list[str]) -> None:
        self._made += absolute(folder, made)
        self._removed = [path for path in self._removed if path not in self._made]
        self._removed += absolute(folder, removed)

    def git_ran(self, git: Git, folder: str) -> None:
        if git.verb in ("add", "rm") or git.unstages:
            self._steps.append((git, folder, list(self._removed)))

    def held_by(self, commit: Git, folder: str, repository: Repository) -> list[str]:
        """The paths that it would add or change. Taking one out of git is no breach."""
        root = repository.root
        status = repository.status()
        changed = {path for path in status.dirty if os.path.lexists(f"{root}/{path}")}
        tracked = changed.difference(status.untracked)
        made = [os.path.relpath(path, root) for path in self._made if path.startswith(f"{root}/")]
        changed |= set(made).difference(repository.matching_ignore_rules(made))

        staged = set(repository.staged_files())
        for git, where, removed in self._steps:
            places = absolute(where, git.operands) or [repository.top]
            if git.verb != "add":
                staged -= within(root, staged, places)
                continue
            reached = staged | (tracked if git.has("u", "--update") else changed)
            if git.has("f", "--force"):  # git's status does not list what it ignores.
                reached |= {os.path.relpath(place, root) for place in places}
            reached = within(root, reached, places)
            reached -= within(root, reached, absolute(where, git.excluded))
            staged = (staged | reached) - within(root, reached, removed)

        from_disk = within(root, changed, absolute(folder, commit.operands))
        if commit.has("a", "--all"):
            from_disk = tracked | staged
        if commit.operands and not commit.has("i", "--include"):
            staged = set()
        held = (staged | from_disk) - within(root, from_disk, self._removed)
        return sorted(path for path in held if not path.startswith(".."))


def absolute(folder: str, paths: list[str]) -> list[str]:
    """A pattern is expanded as the shell would. One that matches nothing is left for git."""
    folder = os.path.realpath(folder)
    found = []
    for path in map(platform.expand, paths):
        is_pattern = "*" in path or "?" in path
        matches = glob.glob(path, root_dir=folder) if is_pattern else []
        found += [os.path.normpath(os.path.join(folder, one)) for one in matches or [path]]
    return found


def within(root: str, paths: Iterable[str], places: list[str]) -> set[str]:
    """Those of the paths that are at or under one of the places, as git reads a pathspec."""
    patterns = [place for place in places if "*" in place or "?" in place]
    folders = tuple(f"{place}/" for place in places)
    found = set()
    for path in paths:
        full = f"{root}/{path}"
        if f"{full}/".startswith(folders) or any(globs.matches(one, full) for one in patterns):
            found.add(path)
    return found
