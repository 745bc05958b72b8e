"""Which branch's memory is in force. git is asked only once HEAD has changed."""

from __future__ import annotations

import os

from memory_harness.errors import Fault
from memory_harness.project.lineage import Lineage, is_commit, short_name
from memory_harness.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.store import Store
    from memory_harness.system.git import Repository

PROGRESS = "PROGRESS.md"
_USUAL_DEFAULTS = ("main", "master", "trunk")
_PLAIN = frozenset("abcdefghijklmnopqrstuvwxyz0123456789-_")
_DETACHED = "detached-"
_MOST_STEPS_BACK = 5


class Branch:
    def __init__(self, folder: str = "", source: str = "", default: str = "") -> None:
        self.folder = folder  # Its folder's name. The default branch has none.
        self.source = source  # The folder whose progress it starts from; empty for the main file.
        self.default = default  # The default branch's name, if one is known.


def folder_of(name: str) -> str:
    """Safe on any file system, and unlike that of a name which differs only in case."""
    plain = "".join(c if c in _PLAIN else "-" for c in name.lower())[:60].strip("-")
    return plain if plain == name else f"{plain or 'branch'}-{files.digest(name)[:6]}"


def numbered(folder: str) -> tuple[str, int]:
    """A name's first branch has the folder NAME, and later ones NAME.2, NAME.3 and so on."""
    first, _, number = folder.partition(".")
    return (first, int(number)) if number.isdecimal() else (folder, 1)


def written_at(path: str) -> float:
    """0 if there is no such file."""
    try:
        return os.stat(path).st_mtime
    except OSError:
        return 0.0


def current(
    repository: Repository, store: Store, default: str, parent: str, *, hidden: bool
) -> Branch:
    """`parent` holds the branches' folders. `hidden`: git knows nothing of them."""
    moves = [f"{repository.folder}/HEAD", f"{repository.folder}/reftable/tables.list"]
    sources = [*moves, os.path.join(repository.root, parent), f"/default {default}"]
    try:
        return Branch(
            *store.cached("branch", sources, lambda: _ask(repository, default, parent, hidden))
        )
    except Fault:
        return Branch()  # The next look at the tree reports a git that fails.


def _ask(repository: Repository, configured: str, parent: str, hidden: bool) -> list[str]:
    name = repository.branch()
    refs = repository.refs()
    default = configured or _default(name, refs)
    if name and name == default:
        return ["", "", default]
    folders = _Folders(repository, refs, default, parent, hidden)
    if name:
        own = folders.of(name)
        return [own, "" if own in folders.known else folders.source(name), default]
    source = folders.source("")
    goes_on = source.startswith(_DETACHED) and source.endswith(folders.mark)
    return [source if goes_on else folders.detached_at(repository.head()), source, default]


def _default(name: str, refs: dict[str, str]) -> str:
    targets = filter(None, (refs.get("refs/remotes/origin/HEAD"), *refs.values()))
    names = {short_name(ref) for ref in refs}
    usual = (usual for usual in _USUAL_DEFAULTS if usual in names)
    is_alone = refs.keys() <= {f"refs/heads/{name}"}
    return next(iter([*map(short_name, targets), *usual]), name if is_alone else "")


class _Folders:
    """Which of the folders on disk is whose."""

    def __init__(
        self, repository: Repository, refs: dict[str, str], default: str, parent: str, hidden: bool
    ) -> None:
        self._repository = repository
        self._refs = refs
        self._default = default
        self._parent = parent
        self._hidden = hidden
        self._lineage = Lineage(repository, refs)
        there = files.names(os.path.join(repository.root, parent))
        self.known = [folder for folder in there if self._written_at(folder)]  # With progress.
        # Two checkouts that are detached at one commit must not write to one folder.
        self.mark = f"-{files.digest(repository.top)[:4]}"

    def _progress(self, folder: str) -> str:
        return f"{self._parent}/{folder}/{PROGRESS}"

    def _written_at(self, folder: str) -> float:
        return written_at(os.path.join(self._repository.root, self._progress(folder)))

    def detached_at(self, commit: str) -> str:
        return f"{_DETACHED}{commit[:7]}{self.mark}"

    def _latest(self, name: str) -> str:
        """The last of the folders of this name. Empty if it has none."""
        own = [folder for folder in self.known if numbered(folder)[0] == folder_of(name)]
        return max(own, key=numbered, default="")

    def of(self, name: str) -> str:
        """The folder of the branch that has this name now. It need not exist."""
        latest = self._latest(name)
        if latest and self._is_from_before(latest, name):
            return f"{folder_of(name)}.{numbered(latest)[1] + 1}"
        return latest or folder_of(name)

    def _is_from_before(self, folder: str, name: str) -> bool:
        """Whether its progress was last written before this branch had the name."""
        beginning = self._lineage.beginning(name)
        if beginning is None:
            return False
        repository = self._repository
        path = self._progress(folder)
        if self._hidden or repository.status([path]).dirty:
            return self._written_at(folder) < beginning.time
        # A checkout sets a file's time, so a committed one is dated by its commits.
        if not repository.blobs(beginning.commit, [path]):
            return False
        since = f"{beginning.commit}..refs/heads/{name}"
        return not repository.count("--first-parent", since, "--", repository.prefix + path)

    def source(self, name: str) -> str:
        """The folder that a branch, or with no name a detached HEAD, starts from."""
        if not self.known:
            return ""
        logged = self._from_logs(name or self._repository.head())
        if logged is not None:
            return logged
        return "" if self._hidden else self._from_commits()

    def _from_logs(self, name: str) -> str | None:
        """The nearest folder on the way back to the default branch. None if the trail ends."""
        passed: list[str] = []
        while name and len(passed) <= _MOST_STEPS_BACK:
            if name == self._default:
                return ""
            if name in passed:  # An earlier branch of that name.
                return self._latest(name) or None
            passed.append(name)
            if found := next((f for f in self._candidates(name) if f in self.known), ""):
                return found
            if is_commit(name):
                # Where commits hold the progress, another commit has its own.
                name = self._lineage.detached_from(in_place=not self._hidden)
            else:
                name = self._lineage.parent(name)
        return None

    def _candidates(self, name: str) -> list[str]:
        if is_commit(name):  # HEAD was detached, and may have been written to since.
            return [self.detached_at(commit) for commit in self._repository.ancestors(200)]
        return [self.of(name), *map(self._latest, self._lineage.former_names(name))]

    def _from_commits(self) -> str:
        """The progress file that was last committed on the way here, since the default branch."""
        merged = [ref for ref in self._refs if short_name(ref) == self._default]
        written = self._repository.last_changed(list(map(self._progress, self.known)), merged)
        return written[0].split("/")[-2] if written else ""
