"""What an agent has edited in another worktree, while its session stayed in this one."""

from __future__ import annotations

from memory_harness.errors import Fault
from memory_harness.session.session import Session
from memory_harness.system import git, git_files

_MOST_WORKTREES = 5


def left_uncommitted(sessions: list[Session]) -> list[str]:
    """The absolute paths of those edits that are still uncommitted."""
    by_checkout: dict[str, set[str]] = {}
    for session in sessions:
        for path in session.turn.elsewhere:
            if top := git_files.checkout_top(path):
                by_checkout.setdefault(top, set()).add(path[len(top) + 1 :])
    found = []
    for top, paths in list(by_checkout.items())[:_MOST_WORKTREES]:
        try:
            dirty = git.Repository(top, top).status(list(paths)).dirty
        except Fault:
            continue  # It has been pruned, and there is nothing to go back to.
        found += [f"{top}/{path}" for path in dirty]
    return sorted(found)
