"""What was seen of one stretch of a session, without git, for the next look to explain."""

from __future__ import annotations

from memory_harness.calls.effects import NOTHING
from memory_harness.project.record import Record

UNENDED = 1e12  # The end of a command that goes on in the background.
# What an earlier command of the same step has to do with a file that was then edited.
NAMED_IT = "named"
MAY_HAVE = "command"
TICK = 0.02  # File times come from a coarser clock than ours.


class Note(Record):
    """Paths are relative to the project. A note contains no text of any command."""

    def __init__(
        self,
        start: float = 0.0,
        end: float = 0.0,
        reach: int = NOTHING,
        *,
        edited: list[str] | None = None,
        created: list[str] | None = None,
        named: list[str] | None = None,
        gone: list[str] | None = None,
        untracked: list[str] | None = None,
        moves: dict[str, str] | None = None,
        copies: dict[str, str] | None = None,
        changed: dict[str, str] | None = None,
        before_edits: dict[str, str] | None = None,
        git_verbs: list[str] | None = None,
        revisions: list[str] | None = None,
        unstashes: bool = False,
        cut_off: bool = False,
        provisional: bool = False,
        commit_hooks: bool = False,
    ) -> None:
        self.start = float(start)
        self.end = float(end)
        self.reach = reach
        self.edited = edited or []  # By a file tool.
        self.created = created or []  # Those of them that were not there before.
        self.named = named or []  # A command names them, and they changed while it ran.
        self.gone = gone or []  # Files and folders that a command removed.
        self.untracked = untracked or []  # Files that a command changed in git's index alone.
        self.moves = moves or {}  # The old name of a file or folder, by its new one.
        self.copies = copies or {}  # The source of a copy, by the copy's name.
        # The agent's other files that changed then, each with the digest of what it had left.
        self.changed = changed or {}
        # Edited files that an earlier command of the same step named, or may have changed.
        self.before_edits = before_edits or {}
        self.git_verbs = git_verbs or []
        self.revisions = revisions or []
        self.unstashes = unstashes
        self.cut_off = cut_off  # No hook said what came of the calls.
        self.provisional = provisional  # The step is under way, and will get a note of its own.
        self.commit_hooks = commit_hooks  # The stretch is a commit of ours.

    def finish(self, end: float, changed: dict[str, str]) -> None:
        self.end = end
        self.changed = changed

    def respell(self, spellings: dict[str, str]) -> None:
        """Where case does not count, git may know a file by another spelling than the disk."""
        self.edited = [spellings.get(path.lower(), path) for path in self.edited]
        self.named = [spellings.get(path.lower(), path) for path in self.named]
        self.changed = {spellings.get(p.lower(), p): left for p, left in self.changed.items()}
