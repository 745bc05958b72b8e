"""Which folders are this project's, so that no other project's transcript is read."""

from __future__ import annotations

import os

from memory_harness.journal import entries
from memory_harness.project.locations import FOLDER
from memory_harness.project.project import Project
from memory_harness.system import git, git_files, platform


def _still_belongs(top: str, checkout: git_files.Checkout) -> bool:
    """git remembers a worktree whose folder was deleted, and another project may be there now."""
    if not os.path.lexists(top):
        return True
    common = git_files.Checkout(top, top).common_folder()
    return os.path.realpath(common) == os.path.realpath(checkout.common_folder())


def _is_tracked(path: str) -> bool:
    """Unlike `git.is_tracked`, this asks about a link itself."""
    top = git_files.checkout_top(os.path.dirname(path))
    return bool(top and git.Repository(top, top).tracked(os.path.relpath(path, top)))


class Folders:
    """The `Whereabouts` of a project."""

    def __init__(self, project: Project) -> None:
        checkout = project.checkout
        self.root = project.root
        self.roots = [project.root]
        self.main_checkout = project.root
        self.with_journals = set(entries.session_ids(project))
        self._checkout = checkout
        self._holders: dict[str, str] = {}
        if checkout:
            tops = [top for top in checkout.all_tops() if _still_belongs(top, checkout)]
            self.roots += [platform.real_path(f"{top}/{checkout.prefix}") for top in tops]
            self.main_checkout = checkout.main_top() or checkout.top

    def _holder_of(self, folder: str) -> str:
        """The nearest project or repository at or above the folder, if there is one."""
        if folder not in self._holders:
            holders = (place for place in platform.upwards(folder) if self._is_a_holder(place))
            self._holders[folder] = next(holders, "")
        return self._holders[folder]

    def _is_a_holder(self, place: str) -> bool:
        has_a_mark = os.path.lexists(f"{place}/.git") or os.path.isdir(f"{place}/{FOLDER}")
        return has_a_mark or place in self.roots

    def owns(self, session_id: str, launch_folder: str) -> bool:
        """Only a journal can vouch for a session of a worktree that was removed, or moved."""
        if not os.path.isabs(launch_folder):
            return False
        if self._holder_of(launch_folder) in self.roots:
            return True
        return session_id in self.with_journals and not os.path.lexists(launch_folder)

    def is_in_another_project(self, folder: str) -> bool:
        """A session can be resumed anywhere. One that steps into a submodule stays ours."""
        if not (os.path.isabs(folder) and os.path.isdir(folder)):
            return False
        holder = self._holder_of(folder)
        if not holder or (self._checkout and holder == self._checkout.top):
            return False
        return not any(f"{holder}/".startswith(f"{root}/") for root in self.roots)

    def came_with_the_clone(self, path: str) -> bool:
        """Whether someone else may have written it. Without git, all of the project may be so."""
        top = self._checkout.top if self._checkout else self.root
        folder, name = os.path.split(path)
        as_a_link = f"{platform.real_path(folder)}/{name}"
        return any(
            self._checkout is None or _is_tracked(place)
            for place in {as_a_link, platform.real_path(path)}
            if place.startswith(f"{top}/") and os.path.lexists(place)
        )
