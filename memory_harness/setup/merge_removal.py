"""Taking back the merge driver and the attributes, once no installation needs them."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from memory_harness.errors import Fault
from memory_harness.hosts import installer
from memory_harness.memory.footprint import ATTRIBUTES
from memory_harness.project.locations import CONFIG, private_home_at
from memory_harness.project.project import Project
from memory_harness.setup import merge_setup, private, protocol
from memory_harness.system import git, git_files


def remove(root: Path, scope: str, *, tracked: bool) -> Iterator[str]:
    """Yields what to tell the user. Only with `tracked` may a committed file change."""
    left = _scopes_left(root)
    others = _others_in_clone(root)
    if scope == "user" and "user" not in left:
        yield from _remove_users_driver(root, is_needed_here=bool(left or others))
    # `doctor --fix` may have given the clone a driver for the hooks of the user's scope.
    if not left or (scope != "user" and left == {"user"}):
        if others:
            yield f"The merge driver stays, as {others[0].root} has the hooks too."
        else:
            yield from _remove_driver(root, "local")
    if not left:
        yield from _remove_attributes(root, others, tracked=tracked)
    elif left == {"local"} and tracked:
        # Local scope has its lines in git's folder, and could never remove the committed ones.
        with contextlib.suppress(Fault):  # Broken memory must not keep anyone from uninstalling.
            yield from merge_setup.move_attributes_to_clone(Project(str(root)))


def _scopes_left(root: Path) -> set[str]:
    left = set()
    for host in installer.every():
        left.update(host.scopes_installed(root))
        if host.serves_by_plugin(root):
            left.add("project")
    return left


def _others_in_clone(root: Path) -> list[git.Repository]:
    """The other worktrees and subprojects with hooks of their own. All share git's settings."""
    if not git_files.checkout_top(str(root)):
        return []
    found = []
    with contextlib.suppress(Fault):  # A missing git must not keep anyone from uninstalling.
        for top in filter(os.path.isdir, private.repository_at(root).worktrees()):
            for name in git.Repository(top, top).not_ignored():
                if f"/{name}".endswith(f"/{CONFIG}"):
                    folder = Path(top, name.removesuffix(CONFIG)).resolve()
                    if folder != root and _scopes_left(folder) - {"user"}:
                        found.append(git.Repository(top, str(folder)))
    return found


def _remove_attributes(root: Path, others: list[git.Repository], *, tracked: bool) -> Iterator[str]:
    config = protocol.settings(root)
    # The lines in git's folder also serve this same project in every other worktree.
    in_clone = all(other.prefix != private.repository_at(root).prefix for other in others)
    yield from merge_setup.remove_attributes(str(root), config, tracked=tracked, in_clone=in_clone)
    if not private_home_at(str(root)) and merge_setup.has_committed_attributes(str(root), config):
        yield (
            f"The memory files' lines stay in {ATTRIBUTES}, which the team shares. "
            "`memory-harness uninstall --scope project` removes them."
        )


def _remove_users_driver(root: Path, *, is_needed_here: bool) -> Iterator[str]:
    if any(host.has_plugin(root) for host in installer.every()):
        return  # The plugin's projects have no other.
    if is_needed_here and not private_home_at(str(root)):
        with contextlib.suppress(Fault):  # A missing git must not keep anyone from uninstalling.
            if merge_setup.driver_in(str(root), "user"):
                yield from merge_setup.define(str(root), "local")
    yield from _remove_driver(root, "user")


def _remove_driver(root: Path, scope: str) -> Iterator[str]:
    yield from merge_setup.undefine(str(root), scope)
    try:
        stays = merge_setup.driver_in(str(root), scope)
    except Fault:
        return  # A missing git must not keep anyone from uninstalling.
    if stays:
        raise Fault(
            "The merge driver stays, as git's settings cannot be written. Check their permissions "
            "and the free space, then uninstall again."
        )
