"""What git says of the time between two looks at the tree."""

from __future__ import annotations

import os

from memory_harness.errors import Fault
from memory_harness.system import files
from memory_harness.system.git import ABSENT, Repository
from memory_harness.work.facts import Facts
from memory_harness.work.tree import MOVES_KEPT, Tree

_MOST_ARGUMENTS = 200
_MOST_MOVES = 2_000
_MOST_READ = 50


class Interval:
    def __init__(self, repository: Repository, before: Tree, now: Tree) -> None:
        self.repository = repository
        self.before = before
        self.now = now
        self._unfiltered_ids: dict[str, str] = {}
        self.moved = repository.between(before.head, now.head)
        self.changes = now.changes_since(before, repository, self.moved)
        head_has_moved = now.head != before.head or now.moves != before.moves
        self.committed = self._committed() if head_has_moved else {}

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
        own = []
        for move in new:
            commit, _, made_here, *parents = move.split()
            if made_here == "1":
                own.append((commit, parents))
        if not own:
            return {}
        if own == [(now.head, [before.head])]:  # One commit, of which `moved` says everything.
            return {path: after for path, (_, after) in self.moved.items()}
        commits = (commit for commit, _ in own)
        return repository.written_by("--no-walk=unsorted", *commits)

    def committed_work(self) -> dict[str, str]:
        """The committed paths whose content is new.

        Committing what was already uncommitted, amending and squashing change no content.
        """
        work = {}
        away = []  # These are not in the tree any more, and may be on a branch that was left.
        for path, blob in self.committed.items():
            if path in self.changes:
                if self.before.dirty.get(path) != blob:
                    work[path] = self.changes[path]
            elif path not in self.before.dirty:
                away.append(path)
        earlier = self.blobs_before(away)
        for path in away:
            if earlier.get(path, ABSENT) != self.committed[path]:
                work[path] = self.committed[path]
        return work

    def blobs_before(self, paths: list[str]) -> dict[str, str]:
        return self._blobs(self.before.head, paths) if paths and self.before.head else {}

    def read_stashes(self, facts: Facts, watched: set[str], *, may_have_applied: bool) -> None:
        """Add to the facts what has gone into stashes, and what has come out."""
        for stash in self.now.stashes:
            if stash not in self.before.stashes:
                self._read_new_stash(stash, watched, facts)
        dropped = [stash for stash in self.before.stashes if stash not in self.now.stashes]
        candidates = self.before.stashes if may_have_applied else dropped
        if not self.changes.keys().isdisjoint(self.now.dirty):
            for stash in candidates:
                self._read_applied_stash(stash, facts)

    def _read_new_stash(self, stash: str, watched: set[str], facts: Facts) -> None:
        for path, (revision, _, blob) in self._in_stash(stash).items():
            facts.stashed[path] = blob
            facts.stashed_in[path] = stash
            has_changed_since = path in self.changes and path in self.now.dirty
            if has_changed_since and self._has_part_of(stash, revision, path):
                facts.stashed_but_there.add(path)
            if path in watched and len(facts.stash_digests) < _MOST_READ:
                content = self.repository.checked_out(revision, path)
                facts.stash_digests[path] = (
                    ABSENT if content is None else files.text_digest(content)
                )

    def _read_applied_stash(self, stash: str, facts: Facts) -> None:
        changes = self._in_stash(stash)
        paths = sorted(changes.keys() & self.changes.keys() & self.now.dirty.keys())
        in_head = self._blobs(self.now.head, paths) if paths else {}
        for count, path in enumerate(paths):
            revision, base, blob = changes[path]
            is_the_same = self.now.dirty[path] == blob
            if is_the_same and in_head.get(path, ABSENT) == base:
                facts.unstashed_whole.add(path)
            if is_the_same or count >= _MOST_READ or self._has_part_of(stash, revision, path):
                facts.unstashed.setdefault(path, []).append(stash)

    def _has_part_of(self, stash: str, revision: str, path: str) -> bool:
        """Whether the file has any part of the stashed change. A pop may have been refused."""
        if path in self.now.unmerged:
            return True
        try:
            now = set((files.read(f"{self.repository.root}/{path}") or b"").splitlines())
        except (OSError, Fault):
            return True
        base = self._lines_in(f"{stash}^", path)
        stashed = self._lines_in(revision, path)
        head = self._lines_in("HEAD", path)
        only_reordered = base == stashed
        added_by_both = (stashed - base) & (now - head)
        removed_by_both = (base - stashed) & (head - now)
        return bool(only_reordered or added_by_both or removed_by_both)

    def _lines_in(self, revision: str, path: str) -> set[bytes]:
        return set((self.repository.checked_out(revision, path) or b"").splitlines())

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
        """Those of the paths whose content is just what the revision has.

        git leaves CRLF in a file that was committed with it, and `hash-object` does not. So a file
        that seems to differ is hashed again without filters.
        """
        blobs = self._blobs(revision, paths)
        in_revision = [path for path in paths if path in blobs]
        same = {path for path in in_revision if blobs[path] == self.changes[path]}
        unread = [
            path
            for path in in_revision
            if path not in same
            and path not in self._unfiltered_ids
            and os.path.isfile(f"{self.repository.root}/{path}")
        ]
        ids = self.repository.blob_ids(unread, filtered=False)
        self._unfiltered_ids.update(zip(unread, ids, strict=True))
        return same | {p for p in in_revision if blobs[p] == self._unfiltered_ids.get(p)}

    def _blobs(self, revision: str, paths: list[str]) -> dict[str, str]:
        return self.repository.blobs(revision, paths if len(paths) < _MOST_ARGUMENTS else None)


def _moves_since(before: Tree, moves: list[str]) -> list[str]:
    """The reflog's entries that are newer than the earlier look.

    They end where the entries that were then on top begin. If git has trimmed those, time decides.
    """
    if before.moves:
        for count in range(len(moves)):
            pairs = zip(moves[count:], before.moves, strict=False)
            if all(move == earlier for move, earlier in pairs):
                return moves[:count]
    return [move for move in moves if int(move.split()[1]) >= int(before.time)]
