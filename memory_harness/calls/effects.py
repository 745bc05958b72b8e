"""What a call can have done to the tree, as far as its words tell."""

from __future__ import annotations

# How far a command reaches. A line reaches as far as the farthest of its commands.
NOTHING = 0
MEMORY = 1  # It is one of ours, which writes only memory files.
NAMED = 2  # It writes what it names, or what git has stored, and nothing else.
TESTS = 3  # It may leave reports and snapshots behind, but is not there to rewrite files.
GIT_HOOKS = 4  # It runs git's hooks, which may rewrite files, though few do.
ANYTHING = 5

# Verbs of git.
BRING_FILES = ("checkout", "restore", "cherry-pick", "merge", "reset")
MOVE_STORED_FILES = (*BRING_FILES, "stash", "switch", "pull", "rebase", "clean", "update-index")
MOVE_THE_TREE = (*MOVE_STORED_FILES, "commit", "rm", "revert", "am", "bisect", "submodule")

MOST_PATHS = 500


class Effects:
    """Paths are as typed, joined to the folder that the line's own `cd` has entered."""

    def __init__(self) -> None:
        self.reach = NOTHING  # This counts only what has ended by the end of its step.
        self.named: list[str] = []  # Words that may be files which it wrote.
        self.read: list[str] = []  # Words that may be files which it only read.
        self.removed: list[str] = []
        self.untracked: list[str] = []  # Changed in git's index alone, as by `git rm --cached`.
        self.moves: list[tuple[str, str]] = []  # The second of a pair may be a folder.
        self.copies: list[tuple[str, str]] = []
        self.git_verbs: list[str] = []  # Those that do more than read.
        self.revisions: list[str] = []  # Where git may have brought files from.
        self.unstashes = False
        self.changes_folder = False
        self.goes_on = False  # It may still be running, and writing, after its step.


def together(several: list[Effects]) -> Effects:
    """The effects of all the calls of one step."""
    effects = Effects()
    for one in several:
        effects.reach = max(effects.reach, one.reach)
        effects.named += one.named
        effects.read += one.read
        effects.removed += one.removed
        effects.untracked += one.untracked
        effects.moves += one.moves
        effects.copies += one.copies
        effects.git_verbs += one.git_verbs
        effects.revisions += one.revisions
        effects.unstashes |= one.unstashes
        effects.changes_folder |= one.changes_folder
        effects.goes_on |= one.goes_on
    return effects
