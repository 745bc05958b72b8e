"""What git says of the time between two looks at the tree."""

from __future__ import annotations

import os

from memory_harness.system import files
from memory_harness.system.git import ABSENT
from memory_harness.work.tree import MOVES_KEPT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.system.git import Repository
    from memory_harness.work.tree import Tree

_MOST_ARGUMENTS = 200
_MOST_MOVES = 2_000
_MOST_DIGESTS = 50


class Interval:
    def __init__(self, repository: Repository, before: Tree, now: Tree) -> None:
        self.repository, self.before, self.now = repository, before, now
        self._raw: dict[str, str] = {}
        self.moved = repository.between(before.head, now.head)
        self.changes = now.changes_since(before, repository, self.moved)
        still = (now.moves, now.head) == (before.moves, before.head)
        self.committed = {} if still else self._committed()

    def _committed(self) -> dict[str, str]:
        """The latest blob of each path that was committed in this checkout meanwhile."""
        before, now, repository = self.before, self.now, self.repository
        new = _moves_since(before, now.moves)
        if len(new) == MOVES_KEPT:
            new = _moves_since(before, repository.moves(_MOST_MOVES))
        if not new:
            # With no reflog, only its date tells a new commit from one that was pulled.
            span = f"{before.head}..HEAD" if before.head else "HEAD"
            age = f"--max-age={int(before.time)}"
            return repository.written_by("--no-merges", age, "--end-of-options", span)
        own = [
            (commit, parents) for commit, _, here, *parents in map(str.split, new) if here == "1"
        ]
        if own == [(now.head, [before.head])]:
            return {path: after for path, (_, after) in self.moved.items()}
        commits = (commit for commit, _ in own)
        return repository.written_by("--no-walk=unsorted", *commits) if own else {}

    def committed_work(self) -> dict[str, str]:
        """Committing earlier dirt, amending and squashing change no content."""
        work = {p: self.changes[p] for p in self.committed.keys() & self.changes.keys()}
        work = {p: c for p, c in work.items() if self.before.dirty.get(p) != self.committed[p]}
        # What is not in the tree any more may be on a branch that has since been left.
        away = [p for p in self.committed if p not in self.changes and p not in self.before.dirty]
        was = self.blobs_before(away)
        return work | {
            p: self.committed[p] for p in away if was.get(p, ABSENT) != self.committed[p]
        }

    def blobs_before(self, paths: list[str]) -> dict[str, str]:
        return self._blobs(self.before.head, paths) if paths and self.before.head else {}

    def stashed(self, watched: set[str]) -> tuple[dict[str, str], dict[str, str]]:
        """The blobs that have gone into new stashes, and digests for those that were watched."""
        blobs: dict[str, str] = {}
        digests: dict[str, str] = {}
        for stash in self.now.stashes:
            if stash in self.before.stashes:
                continue
            for path, (revision, blob) in self._in_stash(stash).items():
                blobs[path] = blob
                if path in watched and len(digests) < _MOST_DIGESTS:
                    content = self.repository.checked_out(revision, path)
                    digests[path] = ABSENT if content is None else files.text_digest(content)
        return blobs, digests

    def unstashed(self, *, may_have_applied: bool) -> dict[str, list[str]]:
        """What the stashes that may have been applied hold for each path that has changed."""
        stashes = [stash for stash in self.before.stashes if stash not in self.now.stashes]
        if may_have_applied and not stashes:
            stashes = self.before.stashes
        changed = self.changes.keys() & self.now.dirty.keys()
        found: dict[str, list[str]] = {}
        for stash in stashes if changed else ():
            for path, (_, blob) in self._in_stash(stash).items():
                if path in changed:
                    found.setdefault(path, []).append(blob)
        return found

    def _in_stash(self, stash: str) -> dict[str, tuple[str, str]]:
        tracked = self.repository.between(f"{stash}^", stash)
        untracked = self.repository.blobs(f"{stash}^3")
        found = {path: (stash, after) for path, (_, after) in tracked.items()}
        return found | {path: (f"{stash}^3", blob) for path, blob in untracked.items()}

    def brought(self, revisions: list[str]) -> set[str]:
        """Clean paths that are now uncommitted, with what one of the revisions has."""
        new = [p for p in self.changes if p in self.now.dirty and p not in self.before.dirty]
        if self.now.merging:
            return self.now.staged.union(self.now.unmerged).intersection(new)
        if not new:
            return set()
        return {path for revision in revisions for path in self._as_in(revision, new)}

    def _as_in(self, revision: str, paths: list[str]) -> set[str]:
        """git leaves CRLF in a file that was committed with it, and `hash-object` does not."""
        blobs, root = self._blobs(revision, paths), self.repository.root
        others = (
            p for p in paths if p not in self._raw and blobs.get(p, "") not in ("", self.changes[p])
        )
        unread = [path for path in others if os.path.isfile(f"{root}/{path}")]
        self._raw |= zip(unread, self.repository.blob_ids(unread, filtered=False), strict=True)
        return {p for p in paths if blobs.get(p, "?") in (self.changes[p], self._raw.get(p))}

    def _blobs(self, revision: str, paths: list[str]) -> dict[str, str]:
        return self.repository.blobs(revision, paths if len(paths) < _MOST_ARGUMENTS else None)


def _moves_since(before: Tree, moves: list[str]) -> list[str]:
    """Found by the entries that were on top, or by time if git has trimmed those too."""
    for count in range(len(moves) if before.moves else 0):
        if all(map(str.__eq__, moves[count:], before.moves)):
            return moves[:count]
    return [move for move in moves if int(move.split()[1]) >= int(before.time)]
