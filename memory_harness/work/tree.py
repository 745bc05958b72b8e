"""The work tree at one moment, known by content: a commit plus the files that differ from it."""

from __future__ import annotations

import os
import stat
import time

from memory_harness.project.record import Record
from memory_harness.system import files
from memory_harness.system.git import ABSENT, GitFault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.system.git import Repository

MAX_DIRTY = 20_000
MAX_HASHED_BYTES = 256 * 1024 * 1024
CLEAN = "clean"


class Tree(Record):
    STORED_AS = dict.fromkeys(("_budget", "untracked", "diverged"))

    def __init__(self) -> None:
        self.time = 0.0
        self.head = ""
        self.branch = ""
        self.dirty: dict[str, str] = {}
        self.stamps: dict[str, str] = {}
        self.reflog_length = 0
        self.stashes: list[str] = []
        self.untracked: set[str] = set()
        self.diverged = False
        self._budget = MAX_HASHED_BYTES

    def look(self, repository: Repository, earlier: Tree | None = None) -> Tree:
        """Become the tree as it is now. Files untouched since `earlier` are not read again."""
        self.time = time.time()
        self.reflog_length = repository.reflog_length()
        self.stashes = repository.stashes()
        status = repository.status()
        self.head, self.branch, dirty = status.head, status.branch, status.dirty
        self.untracked, self.diverged = set(status.untracked), status.diverged
        if len(dirty) > MAX_DIRTY:
            raise GitFault(
                f"{len(dirty):,} files are uncommitted, over the limit of {MAX_DIRTY:,}. "
                "Commit them or add them to .gitignore."
            )
        self.dirty = {path: self.content(repository.root, path, earlier) for path in dirty}
        return self

    def with_dirty(self, dirty: dict[str, str]) -> Tree:
        return Tree().restore(self.stored() | {"dirty": dirty})

    def rewound(self, contents: dict[str, str], moment: float) -> Tree:
        """As it was then. An empty content stands for a path that was clean."""
        dirty = {path: content for path, content in (self.dirty | contents).items() if content}
        stamps = {path: stamp for path, stamp in self.stamps.items() if path not in contents}
        return Tree().restore(self.stored() | {"dirty": dirty, "stamps": stamps, "time": moment})

    def content(self, root: str, path: str, earlier: Tree | None = None) -> str:
        """git's id for what is at the path now, so that it compares with committed blobs."""
        full = f"{root}/{path}"
        try:
            info = os.lstat(full)
            stamp = self.stamps[path] = f"{info.st_size}-{info.st_mtime_ns}-{info.st_ctime_ns}"
            if earlier and earlier.stamps.get(path) == stamp and path in earlier.dirty:
                return earlier.dirty[path]
            # A path read from stored state may have been planted, or have become a link since.
            folder = os.path.dirname(full)
            if os.path.realpath(folder) != folder:
                return ABSENT
            if stat.S_ISLNK(info.st_mode):
                data = os.fsencode(os.readlink(full))
            elif not stat.S_ISREG(info.st_mode):
                return "folder"
            elif info.st_size > min(files.MAX_BYTES, self._budget):
                return f"{info.st_size}-{info.st_mtime_ns}"
            else:
                data = files.read(full) or b""
        except (OSError, ValueError):
            return ABSENT
        import hashlib  # Only for a file that has changed since the last look.

        self._budget -= len(data)
        algorithm = "sha256" if len(self.head) == 64 else "sha1"
        return hashlib.new(algorithm, b"blob %d\0" % len(data) + data).hexdigest()

    def changes_since(
        self, earlier: Tree, repository: Repository, moved: dict[str, tuple[str, str]] | None = None
    ) -> dict[str, str]:
        """The content now of each path that differs. Committing a file does not change it."""
        moved = repository.between(earlier.head, self.head) if moved is None else moved
        changes = {}
        for path in earlier.dirty.keys() | self.dirty.keys() | moved.keys():
            before, after = moved.get(path, (CLEAN, CLEAN))
            if path in self.dirty:
                after = self.dirty[path]
            elif path in earlier.dirty and earlier.dirty[path] != after:
                # The blob may differ from the file in line endings alone.
                after = self.content(repository.root, path, earlier)
            if earlier.dirty.get(path, before) != after:
                changes[path] = after
        return changes

    def origin(self, path: str) -> str:
        """A mark by which `holds` can tell that the path is back as it is in this tree."""
        return self.dirty.get(path) or f"@{self.head}"

    def holds(self, path: str, origin: str) -> bool:
        return self.origin(path) == origin
