"""Which of git's two sides is the work in hand. git tells a driver nothing of why it merges."""

from __future__ import annotations

import os

from memory_harness.calls.readers import git_arguments
from memory_harness.system import files, processes
from memory_harness.system.git import Repository

# In these, git's "theirs" is the work in hand, being put on top of something else.
_PUTS_BACK = ("stash", "checkout", "switch")
_BRINGS_IN = ("merge", "cherry-pick", "revert", "am", "apply", "merge-tree")


def theirs_is_working(repository: Repository | None, theirs: str, path: str) -> bool:
    """`theirs` is git's temporary file, and `path` is from the top of the checkout."""
    for words in map(processes.arguments_of, processes.ancestors()):
        arguments = git_arguments(words)
        if not arguments:
            continue
        verb = arguments[0]
        if verb == "rebase" or (verb == "am" and "--rebasing" in words):
            return repository is None or _replays_own_commit(repository, theirs, path)
        if verb in _PUTS_BACK + _BRINGS_IN:
            return verb in _PUTS_BACK
    return False


def _replays_own_commit(repository: Repository, theirs: str, path: str) -> bool:
    """A rebase also replays what the branch had merged, and those commits are another branch's.

    The branch's own versions of the file are those along its first parents.
    """
    commits = f"HEAD..{_tip_before_rebase(repository)}"
    if not repository.lines("rev-list", "-1", "--merges", commits, "--"):
        return True
    shape = ("--first-parent", "-m", "--format=", "--raw", "--no-abbrev", "--follow")
    changes = repository.lines("log", *shape, commits, "--", path)
    own = {change.split()[3] for change in changes if change.startswith(":")}
    replayed = repository.lines("hash-object", "--no-filters", "--", os.path.abspath(theirs))
    return not own.isdisjoint(replayed)


def _tip_before_rebase(repository: Repository) -> str:
    """A reset overwrites ORIG_HEAD, but `rebase --apply` writes its own record only on stopping."""
    for folder in ("rebase-merge", "rebase-apply"):
        if content := files.read(f"{repository.folder}/{folder}/orig-head"):
            return content.decode().strip()
    return "ORIG_HEAD"
