"""Working out, with git, which of the folders under branches/ belongs to the present branch."""

import os

from memory_harness.project.lineage import Lineage, is_commit, short_name
from memory_harness.project.locations import PROGRESS
from memory_harness.system import files
from memory_harness.system.git import Repository

_USUAL_DEFAULTS = ("main", "master", "trunk")
_PLAIN = frozenset("abcdefghijklmnopqrstuvwxyz0123456789-_")
_DETACHED = "detached-"
_MOST_STEPS_BACK = 5


def folder_of(name: str) -> str:
    """A name that is safe on any file system, even for two branches that differ only in case."""
    plain = "".join(c if c in _PLAIN else "-" for c in name.lower())[:60].strip("-")
    if plain == name:
        return name
    return f"{plain or 'branch'}-{files.digest(name)[:6]}"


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


def ask_git(
    repository: Repository, configured_default: str, parent: str, *, hidden: bool
) -> tuple[str, str, str]:
    """The branch's folder, the folder that it starts from, and the name of the default branch."""
    name = repository.branch()
    refs = repository.refs()
    default = configured_default or default_branch(name, refs)
    if name and name == default:
        return "", "", default
    folders = _Folders(repository, refs, default, parent, hidden)
    if name:
        own = folders.belonging_to(name)
        source = "" if own in folders.known else folders.source(name)
        return own, source, default
    source = folders.source("")
    if source.startswith(_DETACHED) and source.endswith(folders.mark):
        return source, source, default  # HEAD has stayed detached, so its folder is still in use.
    return folders.detached_at(repository.head()), source, default


def default_branch(current: str, refs: dict[str, str]) -> str:
    """`refs` has each branch, with its target if it is symbolic, as a remote's HEAD is."""
    for target in (refs.get("refs/remotes/origin/HEAD"), *refs.values()):
        if target:
            return short_name(target)
    names = {short_name(ref) for ref in refs}
    for usual in _USUAL_DEFAULTS:
        if usual in names:
            return usual
    is_only_branch = refs.keys() <= {f"refs/heads/{current}"}
    return current if is_only_branch else ""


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
        # A folder counts only once it has a progress file.
        self.known = [folder for folder in there if self._written_at(folder)]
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

    def belonging_to(self, name: str) -> str:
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
            for folder in self._candidates(name):
                if folder in self.known:
                    return folder
            if is_commit(name):
                # Where the progress is committed, checking out another commit brings its own.
                name = self._lineage.detached_from(in_place=not self._hidden)
            else:
                name = self._lineage.parent(name)
        return None

    def _candidates(self, name: str) -> list[str]:
        if is_commit(name):  # HEAD was detached, and may have been written to since.
            return [self.detached_at(commit) for commit in self._repository.ancestors(200)]
        return [self.belonging_to(name), *map(self._latest, self._lineage.former_names(name))]

    def _from_commits(self) -> str:
        """The progress file that was last committed on the way here, since the default branch."""
        merged = [ref for ref in self._refs if short_name(ref) == self._default]
        written = self._repository.last_changed(list(map(self._progress, self.known)), merged)
        return written[0].split("/")[-2] if written else ""
