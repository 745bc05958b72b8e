"""The work tree at one moment, known by content: a commit plus the files that differ from it."""

from __future__ import annotations

import os
import stat
import time

from memory_harness.project.record import Record
from memory_harness.state.store import Store
from memory_harness.system import files, platform
from memory_harness.system.git import ABSENT, GitFault, Repository

MAX_DIRTY = 20_000
MAX_HASHED_BYTES = 256 * 1024 * 1024
MOVES_KEPT = 6
_MOST_FILTERED = 8
CLEAN = "clean"
FOLDER = "folder"  # The content of a repository is this, and then its HEAD.
_MOST_REPOSITORIES = 20


class Tree(Record):
    STORED_AS = dict.fromkeys(("_budget", "ignored", "ignored_folders", "unmerged", "diverged"))
    STORED_AS |= dict.fromkeys(("untracked", "new", "staged", "staged_otherwise", "kept_on_disk"))

    def __init__(self) -> None:
        self.time = 0.0
        self.head = ""
        self.branch = ""
        self.dirty: dict[str, str] = {}
        self.stamps: dict[str, str] = {}
        self.moves: list[str] = []  # The top of HEAD's reflog, by which to find this place again.
        self.stashes: list[str] = []
        self.merging = False  # A merge, a rebase or the like is under way.
        self.unlisted: list[str] = []  # Their removal is staged.
        self.kept_on_disk: set[str] = set()  # Those of them that are still there.
        self.untracked: set[str] = set()
        self.new: set[str] = set()  # HEAD does not have them.
        self.staged: set[str] = set()
        self.staged_otherwise: set[str] = set()
        self.unmerged: list[str] = []
        self.ignored: list[str] = []
        self.ignored_folders: list[str] = []
        self.diverged = False
        self._budget = MAX_HASHED_BYTES

    def look(self, repository: Repository, store: Store, earlier: Tree | None = None) -> Tree:
        """Become the tree as it is now. Files untouched since `earlier` are not read again."""
        self.time = time.time()
        cues = repository.cues
        self.moves = store.cached("moves", cues("logs/HEAD"), lambda: repository.moves(MOVES_KEPT))
        self.stashes = store.cached("stashes", cues("logs/refs/stash", "logs"), repository.stashes)
        status = repository.status()
        if status.dirty or repository.is_rebasing():
            self.merging = store.cached("merging", cues("."), repository.mid_operation)
        self.ignored = status.ignored
        self.ignored_folders = status.ignored_folders
        self.staged = set(status.staged)
        self.staged_otherwise = set(status.staged_otherwise)
        self.unmerged = status.unmerged
        self.unlisted = status.unlisted
        self.new = {*status.untracked, *status.added}.difference(status.unlisted)
        self.head = status.head
        self.branch = status.branch
        dirty = status.dirty
        self.untracked = set(status.untracked)
        self.diverged = status.diverged
        if len(dirty) > MAX_DIRTY:
            raise GitFault(
                f"{len(dirty):,} files are uncommitted, over the limit of {MAX_DIRTY:,}. "
                "Commit them or add them to .gitignore."
            )
        on_disk = (path for path in self.unlisted if os.path.isfile(f"{repository.root}/{path}"))
        self.kept_on_disk = set(on_disk)
        # To git, a file that is out of the index and ignored is gone, whatever is in it.
        gone = self.kept_on_disk - self.untracked
        there = [path for path in dirty if path not in gone]
        self.dirty = self._contents(repository, there, earlier or Tree())
        self.dirty |= dict.fromkeys(gone, ABSENT)
        return self

    def with_dirty(self, dirty: dict[str, str]) -> Tree:
        return Tree().restore(self.stored() | {"dirty": dirty})

    def _contents(self, repository: Repository, paths: list[str], earlier: Tree) -> dict[str, str]:
        """git's id for what is at each path now, so that it compares with committed blobs."""
        # A path read from stored state may have been planted, or have become a link since.
        folders = {f"{repository.root}/{path}".rpartition("/")[0] for path in paths}
        real = {folder for folder in folders if os.path.realpath(folder) == folder}
        found = dict.fromkeys(paths, ABSENT)
        unread = []
        repositories = 0
        for path in paths:
            full = f"{repository.root}/{path}"
            try:
                info = os.lstat(full)
                link = os.readlink(full) if stat.S_ISLNK(info.st_mode) else ""
            except (OSError, ValueError):
                continue
            stamp = _stamp(info)
            self.stamps[path] = stamp
            known = earlier.dirty.get(path, ABSENT)
            is_folder = stat.S_ISDIR(info.st_mode)
            if earlier.stamps.get(path) == stamp and known != ABSENT and not is_folder:
                found[path] = known
            elif full.rpartition("/")[0] not in real:
                continue
            elif link:
                found[path] = self._link_id(os.fsencode(link))
            elif is_folder and os.path.lexists(f"{full}/.git"):
                repositories += 1
                head = Repository(full, full).head() if repositories <= _MOST_REPOSITORIES else ""
                found[path] = f"{FOLDER} {head}"
            elif not stat.S_ISREG(info.st_mode):
                continue  # A folder in a file's place. git lists what is in it by itself.
            else:
                found[path] = f"{info.st_size}-{info.st_mtime_ns}"
                is_small_enough = info.st_size <= min(files.MAX_BYTES, self._budget)
                if is_small_enough and platform.is_readable(full):
                    self._budget -= info.st_size
                    unread.append(path)
        # `git status` runs no filter on untracked files, so nobody has noticed if one is slow.
        raw = [path for path in unread if path in self.untracked]
        if len(raw) <= _MOST_FILTERED:
            raw = []
        unread = sorted(set(unread) - set(raw))
        ids = repository.blob_ids(unread) + repository.blob_ids(raw, filtered=False)
        return found | {path: blob for path, blob in zip(unread + raw, ids, strict=True) if blob}

    def _link_id(self, target: bytes) -> str:
        """`git hash-object` would follow the link. No filter applies to one."""
        import hashlib  # Few looks get here, and loading OpenSSL would slow each of them.

        algorithm = "sha256" if len(self.head) == 64 else "sha1"
        return hashlib.new(algorithm, b"blob %d\0" % len(target) + target).hexdigest()

    def changes_since(
        self, earlier: Tree, repository: Repository, moved: dict[str, tuple[str, str]] | None = None
    ) -> dict[str, str]:
        """The content now of each path that differs. Committing a file does not change it."""
        if moved is None:
            moved = repository.between(earlier.head, self.head)
        # One that is clean now may be untouched all the same: git may only have come to ignore it.
        unsure = []
        for path in earlier.dirty.keys() - self.dirty.keys():
            was_committed = path in moved and moved[path][1] == earlier.dirty[path]
            if not was_committed:
                unsure.append(path)
        on_disk = self.dirty | self._contents(repository, unsure, earlier)
        changes = {}
        for path in earlier.dirty.keys() | self.dirty.keys() | moved.keys():
            before, after = moved.get(path, (CLEAN, CLEAN))
            after = on_disk.get(path, after)
            if earlier.dirty.get(path, before) != after:
                changes[path] = after
        return changes

    def has_changed(self, root: str, path: str) -> bool:
        """Whether an uncommitted file has been written since this look."""
        try:
            info = os.lstat(f"{root}/{path}")
        except OSError:
            return self.dirty.get(path) != ABSENT
        is_file = not stat.S_ISDIR(info.st_mode) and path not in self.kept_on_disk
        return is_file and self.stamps.get(path) != _stamp(info)

    def origin(self, path: str) -> str:
        """A mark by which `is_at_origin` can tell that the path is back as it is in this tree."""
        return self.dirty.get(path) or f"@{self.head}"

    def is_at_origin(self, path: str, origin: str) -> bool:
        return self.origin(path) == origin


def _stamp(info: os.stat_result) -> str:
    return f"{info.st_size}-{info.st_mtime_ns}-{info.st_ctime_ns}"
