"""What git says of the time between two looks at the tree."""

from __future__ import annotations

import os

from memory_harness.errors import Fault
from memory_harness.system import files
from memory_harness.system.git import ABSENT
from memory_harness.work.tree import MOVES_KEPT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.system.git import Repository
    from memory_harness.work.findings import Facts
    from memory_harness.work.tree import Tree

_MOST_ARGUMENTS = 200
_MOST_MOVES = 2_000
_MOST_READ = 50


class Interval:
    def __init__(self, repository: Repository, before: Tree, now: Tree) -> None:
        self.repository = repository
        self.before = before
        self.now = now
        self._raw: dict[str, str] = {}
        self.moved = repository.between(before.head, now.head)
        self.changes = now.changes_since(before, repository, self.moved)
        still = (now.moves, now.head) == (before.moves, before.head)
        self.committed = {} if still else self._committed()

    def _committed(self) -> dict[str, str]:
        """The latest blob of each path that was committed in this checkout meanwhile."""
        before = self.before
        now = self.now
        repository = self.repository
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

    def read_stashes(self, facts: Facts, watched: set[str], *, may_have_applied: bool) -> None:
        """Add to the facts what has gone into stashes, and what has come out."""
        for stash in self.now.stashes:
            if stash not in self.before.stashes:
                self._read_new(stash, watched, facts)
        dropped = [stash for stash in self.before.stashes if stash not in self.now.stashes]
        if not self.changes.keys().isdisjoint(self.now.dirty):
            for stash in self.before.stashes if may_have_applied else dropped:
                self._read_applied(stash, facts)

    def _read_new(self, stash: str, watched: set[str], facts: Facts) -> None:
        for path, (revision, _, blob) in self._in_stash(stash).items():
            facts.stashed[path] = blob
            facts.stashed_in[path] = stash
            has_changed_since = path in self.changes and path in self.now.dirty
            if has_changed_since and self._shows(stash, revision, path):
                facts.stashed_but_there.add(path)
            if path in watched and len(facts.stash_digests) < _MOST_READ:
                content = self.repository.checked_out(revision, path)
                facts.stash_digests[path] = (
                    ABSENT if content is None else files.text_digest(content)
                )

    def _read_applied(self, stash: str, facts: Facts) -> None:
        changes = self._in_stash(stash)
        paths = sorted(changes.keys() & self.changes.keys() & self.now.dirty.keys())
        in_head = self._blobs(self.now.head, paths) if paths else {}
        for count, path in enumerate(paths):
            revision, base, blob = changes[path]
            is_the_same = self.now.dirty[path] == blob
            if is_the_same and in_head.get(path, ABSENT) == base:
                facts.unstashed_whole.add(path)
            if is_the_same or count >= _MOST_READ or self._shows(stash, revision, path):
                facts.unstashed.setdefault(path, []).append(stash)

    def _shows(self, stash: str, revision: str, path: str) -> bool:
        """Whether the file has any part of the stashed change. A pop may have been refused."""
        if path in self.now.unmerged:
            return True
        try:
            now = set((files.read(f"{self.repository.root}/{path}") or b"").splitlines())
        except (OSError, Fault):
            return True
        base, stashed, head = (
            set((self.repository.checked_out(commit, path) or b"").splitlines())
            for commit in (f"{stash}^", revision, "HEAD")
        )
        only_reordered = base == stashed
        return bool(
            only_reordered or (stashed - base) & (now - head) or (base - stashed) & (head - now)
        )

    def _in_stash(self, stash: str) -> dict[str, tuple[str, str, str]]:
        """For each path, the commit that has it, and its blobs before and after."""
        tracked = self.repository.between(f"{stash}^", stash)
        untracked = self.repository.blobs(f"{stash}^3")
        found = {path: (stash, base, blob) for path, (base, blob) in tracked.items()}
        return found | {path: (f"{stash}^3", ABSENT, blob) for path, blob in untracked.items()}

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
        blobs = self._blobs(revision, paths)
        root = self.repository.root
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
