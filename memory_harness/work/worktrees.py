"""What an agent has edited in another worktree, while its session stayed in this one."""

from __future__ import annotations

from memory_harness.errors import Fault
from memory_harness.system import git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.session.session import Session

_MOST_WORKTREES = 5


def left_uncommitted(sessions: list[Session]) -> list[str]:
    """Absolute paths."""
    by_checkout: dict[str, set[str]] = {}
    for session in sessions:
        for path in session.turn.elsewhere:
            if top := git.checkout_top(path):
                by_checkout.setdefault(top, set()).add(path[len(top) + 1 :])
    found = []
    for top, paths in list(by_checkout.items())[:_MOST_WORKTREES]:
        try:
            found += [
                f"{top}/{path}" for path in git.Repository(top, top).status(list(paths)).dirty
            ]
        except Fault:
            continue  # It has been pruned, and there is nothing to go back to.
    return sorted(found)
