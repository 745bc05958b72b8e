"""Whose are the changes between two looks at the tree: this session's, git's or someone else's."""

from __future__ import annotations

import os

from memory_harness import hosts
from memory_harness.system.git import ABSENT
from memory_harness.work.tree import MOVES_KEPT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.system.git import Repository
    from memory_harness.work.tree import Tree

_MOST_ARGUMENTS = 200
_MOST_MOVES = 2_000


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

    def cleaned(self) -> list[str]:
        """Paths whose uncommitted changes are gone, and not into a commit."""
        elsewhere = {*self.now.dirty, *self.moved, *self.committed}
        return [path for path in self.changes if path not in elsewhere]

    def stashed_unseen(self) -> set[str]:
        """Paths that were changed and then stashed, both since the earlier look."""
        held: dict[str, str] = {}
        for stash in set(self.now.stashes) - set(self.before.stashes):
            held |= {
                p: after for p, (_, after) in self.repository.between(f"{stash}^", stash).items()
            }
            held |= self.repository.blobs(f"{stash}^3")
        return {path for path, blob in held.items() if self.before.dirty.get(path) != blob}

    def by_file_tools(self, edits: set[str]) -> dict[str, str]:
        own = {path: self.changes[path] for path in edits & self.changes.keys()}
        own |= {path: blob for path, blob in self._committed_work().items() if path in edits}
        # git shows an edit inside a submodule as a change of its folder, or as none.
        folders = [path for path, content in self.now.dirty.items() if content == "folder"]
        return own | {f: "folder" for f in folders if any(e.startswith(f + "/") for e in edits)}

    def by_shell(self, revisions: list[str]) -> dict[str, str]:
        """What a command may have changed, less what git brought in."""
        if self.now.merging:
            return {}
        # A pull that moves a dirty file also merges the dirt, which changes its content.
        pulled = (self.moved.keys() - self.committed.keys()) & self.before.dirty.keys()
        loose = {p: self.changes[p] for p in self.changes.keys() & self.now.dirty.keys() - pulled}
        for revision in self._revisions(revisions) if loose else ():
            same = self._as_in(revision, list(loose))
            loose = {path: content for path, content in loose.items() if path not in same}
        found = self._committed_work() | loose
        return {path: found[path] for path in found if not path.startswith(hosts.SETTINGS)}

    def brought(self, revisions: list[str]) -> list[str]:
        """Clean paths that are now uncommitted, with what one of the revisions has."""
        new = [p for p in self.changes if p in self.now.dirty and p not in self.before.dirty]
        if self.now.merging:
            return new
        held = [self._as_in(revision, new) for revision in revisions] if new else []
        return [path for path in new if any(path in same for same in held)]

    def _as_in(self, revision: str, paths: list[str]) -> set[str]:
        """git leaves CRLF in a file that was committed with it, and `hash-object` does not."""
        blobs, root = self._blobs(revision, paths), self.repository.root
        others = (
            p for p in paths if p not in self._raw and blobs.get(p, "") not in ("", self.changes[p])
        )
        unread = [path for path in others if os.path.isfile(f"{root}/{path}")]
        self._raw |= zip(unread, self.repository.blob_ids(unread, filtered=False), strict=True)
        return {p for p in paths if blobs.get(p, "?") in (self.changes[p], self._raw.get(p))}

    def new_names(self, gone: dict[str, str], own: dict[str, str]) -> list[str]:
        """Where files that had these contents may have been moved to."""
        fresh = [p for p in own if p not in self.before.dirty and own[p] != ABSENT] if gone else []
        tracked = self._blobs(self.before.head, fresh) if fresh and self.before.head else {}
        new, found = [path for path in fresh if path not in tracked], []
        for old, content in gone.items():
            same = [path for path in new if own[path] == content]
            found += same or [p for p in new if p.rpartition(".")[2] == old.rpartition(".")[2]]
        return found

    def _committed_work(self) -> dict[str, str]:
        """Committing earlier dirt, amending and squashing change no content."""
        work = {p: self.changes[p] for p in self.committed.keys() & self.changes.keys()}
        work = {p: c for p, c in work.items() if self.before.dirty.get(p) != self.committed[p]}
        # What is not in the tree any more may be on a branch that has since been left.
        away = [p for p in self.committed if p not in self.changes and p not in self.before.dirty]
        was = self._blobs(self.before.head, away) if away and self.before.head else {}
        return work | {
            p: self.committed[p] for p in away if was.get(p, ABSENT) != self.committed[p]
        }

    def _revisions(self, named: list[str]) -> list[str]:
        stashes = [s + part for s in self.before.stashes for part in ("", "^3")]  # ^3: untracked.
        return [r for word in named for r in (stashes if word == "stash" else [word])]

    def _blobs(self, revision: str, paths: list[str]) -> dict[str, str]:
        return self.repository.blobs(revision, paths if len(paths) < _MOST_ARGUMENTS else None)


def _moves_since(before: Tree, moves: list[str]) -> list[str]:
    """Found by the entries that were on top, or by time if git has trimmed those too."""
    for count in range(len(moves) if before.moves else 0):
        if all(map(str.__eq__, moves[count:], before.moves)):
            return moves[:count]
    return [move for move in moves if int(move.split()[1]) >= int(before.time)]
