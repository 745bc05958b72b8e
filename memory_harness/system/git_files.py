"""What can be learned about a checkout from its files alone, without running git.

Every step loads this module. `git.Repository` adds the questions that only git can answer.
"""

from __future__ import annotations

import os

from memory_harness.system import files, platform


def checkout_top(folder: str) -> str | None:
    for place in platform.upwards(folder):
        if os.path.lexists(f"{place}/.git"):
            return place
    return None


class Checkout:
    """A checkout whose top folder is `top`, seen from a project at `root` inside it."""

    def __init__(self, top: str, root: str) -> None:
        self.top = top
        self.root = root
        self.prefix = "" if root == top else root[len(top) :].lstrip("/") + "/"
        self.folder = f"{top}/.git"
        if os.path.isfile(self.folder):  # In a worktree or a submodule, it names the real folder.
            link = os.fsdecode(files.read(self.folder) or b"").removeprefix("gitdir:").strip()
            self.folder = os.path.normpath(os.path.join(top, link))
        self.index = f"{self.folder}/index"
        self._common_folder = ""

    def common_folder(self) -> str:
        """The folder that a worktree shares with its main checkout."""
        if not self._common_folder:
            link = os.fsdecode(files.read(f"{self.folder}/commondir") or b".").strip()
            self._common_folder = os.path.normpath(os.path.join(self.folder, link))
        return self._common_folder

    def has_other_worktrees(self) -> bool:
        return os.path.isdir(f"{self.common_folder()}/worktrees")

    def main_top(self) -> str:
        """Empty if the repository is bare, or lies apart from its checkout."""
        common = self.common_folder()
        return common.removesuffix("/.git") if common.endswith("/.git") else ""

    def all_tops(self) -> list[str]:
        """Of the main checkout and each worktree that git knows. A folder may be gone."""
        tops = [self.main_top()] if self.main_top() else []
        worktrees = f"{self.common_folder()}/worktrees"
        for name in files.names(worktrees):
            link = os.fsdecode(files.read(f"{worktrees}/{name}/gitdir") or b"").strip()
            tops.append(os.path.dirname(os.path.join(worktrees, name, link)))
        return tops

    def branch_in_file(self) -> str | None:
        """Empty if HEAD is detached. None if refs are kept in tables, which only git can read."""
        head = os.fsdecode(files.read(f"{self.folder}/HEAD") or b"").strip()
        branch = head.partition("refs/heads/")[2]
        return None if branch == ".invalid" else branch

    def head_stamp(self) -> str:
        """Changes when HEAD moves, provided that git keeps a log of such moves."""
        reflog = files.stamp(f"{self.folder}/logs/HEAD")
        return reflog + files.stamp(f"{self.folder}/reftable/tables.list")
