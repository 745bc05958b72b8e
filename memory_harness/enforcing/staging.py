"""What a commit would hold, after the commands before it in the line have written and staged."""

import glob
import os

from memory_harness.calls.git_words import Git
from memory_harness.system import platform
from memory_harness.system.git import Repository
from memory_harness.text import globs


class Staging:
    """Its lists have absolute paths and patterns, as the line's commands gave them."""

    def __init__(self) -> None:
        self._unseen: list[str] = []  # Files that git's status cannot show yet, or ignores.
        self._removed: list[str] = []
        self._added: list[str] = []
        self._updated: list[str] = []  # Only the tracked files among these are staged.
        self._unstaged: list[str] = []
        self._index_was_reset = False

    def files_changed(self, folder: str, made: list[str], removed: list[str]) -> None:
        self._unseen += absolute(folder, made)
        self._removed += absolute(folder, removed)

    def git_ran(self, git: Git, folder: str, top: str) -> None:
        places = absolute(folder, git.operands)
        if git.verb == "add":
            staged = self._updated if git.has("u", "--update") else self._added
            staged += places or [top]
            if git.has("f", "--force"):
                self._unseen += places
            self._unstaged += absolute(folder, git.excluded)
        elif git.unstages and places:
            self._unstaged += places
        elif git.unstages:
            self._index_was_reset = True
            self._added = []
            self._updated = []

    def held_by(self, commit: Git, folder: str, repository: Repository) -> list[str]:
        """The paths that it would add or change. Taking one out of git is no breach."""
        root = repository.root
        status = repository.status()
        changed = [path for path in status.dirty if os.path.lexists(f"{root}/{path}")]
        tracked = [path for path in changed if path not in status.untracked]
        changed += [os.path.relpath(path, root) for path in self._unseen]

        held = set(within(root, changed, absolute(folder, commit.operands)))
        if not commit.operands or commit.has("i", "--include"):
            staged = [] if self._index_was_reset else repository.staged_files()
            staged += within(root, changed, self._added)
            staged += within(root, tracked, self._updated)
            held.update(set(staged).difference(within(root, staged, self._unstaged)))
        if commit.has("a", "--all"):
            held.update(tracked)
        held.difference_update(within(root, list(held), self._removed))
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


def within(root: str, paths: list[str], places: list[str]) -> list[str]:
    """Those of the paths that are at or under one of the places, as git reads a pathspec."""
    patterns = [place for place in places if "*" in place or "?" in place]
    folders = tuple(f"{place}/" for place in places)
    found = []
    for path in paths:
        full = f"{root}/{path}"
        if f"{full}/".startswith(folders) or any(globs.matches(one, full) for one in patterns):
            found.append(path)
    return found
