"""What goes into attribution, and what comes out. A file's "content" here is git's id for it.

These are not dataclasses because each step after a test run loads them, and importing
`dataclasses` would cost it about as much as starting Python.
"""

from __future__ import annotations

ABSENT = "absent"


def in_stash(stash: str, path: str) -> str:
    """The key under which a stashed change keeps its claim."""
    return f"{stash} {path}"


class Facts:
    """All that a look has found out about the time since the look before."""

    def __init__(self) -> None:
        # The two trees: the content of each uncommitted path.
        self.before: dict[str, str] = {}
        self.now: dict[str, str] = {}
        self.changes: dict[str, str] = {}  # Each path whose content differs, committed or not.
        self.untracked: set[str] = set()
        self.newly_untracked: set[str] = set()  # Taken out of the index, but still on disk.
        self.folders: set[str] = set()  # Submodules and other repositories.
        self.once_ignored: set[str] = set()
        self.memory: set[str] = set()
        self.settings: set[str] = set()  # A host's settings, which it rewrites by itself.

        # What was known before.
        self.claims: dict[str, str] = {}
        self.stash_claims: dict[str, str] = {}
        self.earlier_work: set[str] = set()  # Left uncommitted by the session's earlier turns.
        self.as_left: dict[str, str] = {}  # A digest of what was last certainly the agent's.
        self.digests: dict[str, str] = {}  # Of those files, and of the watched ones, as they are.
        self.reopened: set[str] = set()  # An earlier look saw them change while a call ran.
        self.calls_under_way = False  # Some calls have not been reported yet.
        self.watched: set[str] = set()  # Every change to these is in some note.

        # git's answers.
        self.moved: dict[str, str] = {}  # What HEAD has now, where that has changed.
        self.committed_here: set[str] = set()  # In a commit that was made in this checkout.
        self.committed: dict[str, str] = {}  # Those of them whose content is new.
        self.brought: set[str] = set()  # Just as in a revision that a command named.
        self.sources: dict[str, str] = {}  # What HEAD had for the files that were moved or copied.
        self.stashed: dict[str, str] = {}
        self.stash_digests: dict[str, str] = {}
        self.stashed_but_there: set[str] = set()  # Applied again, as an autostash may be.
        self.stashed_in: dict[str, str] = {}  # The stash that has each of them.
        self.unstashed: dict[str, list[str]] = {}  # The stashes that were applied to each path.
        self.unstashed_whole: set[str] = set()  # Their change is just the one that was stashed.

        # Memory files, by the record of what our commands wrote.
        self.machine_written: set[str] = set()  # They contain nothing that was typed by hand.
        self.was_machine_written: set[str] = set()
        self.rewritten: set[str] = set()  # Only commands changed them since the agent left them.
        self.last_by_command: set[str] = set()

        self.rivals: set[str] = set()  # Another session has written them meanwhile.
        self.times: dict[str, tuple[float, float]] = {}  # The earliest and latest for each change.
        self.clock_agrees = True


class Verdicts:
    """What attribution has decided."""

    def __init__(self) -> None:
        self.claims: dict[str, str] = {}  # For the uncommitted paths whose claim may have changed.
        self.found: list[str] = []  # The session's work, or what may be.
        self.edited: list[str] = []  # By a file tool.
        self.litter: list[str] = []  # The names that would go into .gitignore.
        self.stashed: dict[str, str] = {}  # The claim on each path that went into a stash.
        self.renamed: dict[str, str] = {}  # The old name by the new.
        self.reformatted: list[str] = []  # The agent's, but changed by a command not naming them.
        self.unsettled: dict[str, str] = {}  # The claim from before the calls that are under way.
        self.as_left: dict[str, str] = {}
        self.settled: set[str] = set()  # No call that is under way can change their claim.
