"""Which branch's memory is in force. git is asked only once HEAD has changed."""

from __future__ import annotations

import os

from memory_harness.errors import Fault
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
    name, refs = repository.branch(), repository.refs()
    default = configured or _default(name, refs)
    if name and name == default:
        return ["", "", default]
    there = files.names(os.path.join(repository.root, parent))
    with_progress = [
        f for f in there if files.stamp(os.path.join(repository.root, parent, f, PROGRESS))
    ]
    if name and folder_of(name) in with_progress:
        return [folder_of(name), "", default]
    # Two checkouts that are detached at one commit must not write to one folder.
    mark = f"-{files.digest(repository.top)[:4]}"
    if not with_progress:
        source = ""
    elif hidden:
        source = _from_reflog(repository, name, default, with_progress, mark)
    else:
        merged = [ref for ref in refs if default and short_name(ref) == default]
        source = _from_history(repository, parent, merged, with_progress)
    if name:
        return [folder_of(name), source, default]
    goes_on = source.startswith(_DETACHED) and source.endswith(mark)
    return [source if goes_on else f"{_DETACHED}{repository.head()[:7]}{mark}", source, default]


def short_name(ref: str) -> str:
    """Of a local or a remote branch."""
    return ref.split("/", 3 if ref.startswith("refs/remotes/") else 2)[-1]


def _default(name: str, refs: dict[str, str]) -> str:
    targets = filter(None, (refs.get("refs/remotes/origin/HEAD"), *refs.values()))
    names = {short_name(ref) for ref in refs}
    alone = [name] * (refs.keys() <= {f"refs/heads/{name}"})
    usual = (usual for usual in _USUAL_DEFAULTS if usual in names)
    return next(iter([*map(short_name, targets), *usual, *alone]), "")


def _from_history(repository: Repository, parent: str, merged: list[str], known: list[str]) -> str:
    """The progress file that was last written on the way here, since the default branch."""
    paths = [f"{parent}/{folder}/{PROGRESS}" for folder in known]
    written = repository.status(paths).dirty or repository.last_changed(paths, merged)
    return written[0].split("/")[-2] if written else ""


def _from_reflog(
    repository: Repository, name: str, default: str, known: list[str], mark: str
) -> str:
    moves = [
        words.removeprefix("checkout: moving from ").partition(" to ")[::2]
        for words in repository.reflog("HEAD")
        if words.startswith("checkout: moving from ")
    ]
    name = name or repository.head()
    for _ in range(_MOST_STEPS_BACK):
        if name in ("", default) or folder_of(name) in known:
            break
        if not _is_commit(name):
            name = _came_from(repository, name, moves)
            continue
        # A commit: HEAD was detached, and may have been written to since it left a branch.
        folders = (f"{_DETACHED}{commit[:7]}{mark}" for commit in repository.ancestors(200))
        if found := next((folder for folder in folders if folder in known), ""):
            return found
        name = next((old for old, _ in moves if not _is_commit(old)), "")
    return folder_of(name) if folder_of(name) in known and name != default else ""


def _is_commit(name: str) -> bool:
    return len(name) >= 40 and not name.strip("0123456789abcdef")


def _came_from(repository: Repository, name: str, moves: list[tuple[str, str]]) -> str:
    ref = f"refs/heads/{name}"
    starts = (words.partition("branch: Created from ")[2] for words in repository.reflog(ref))
    found = [
        *repository.former_names(ref),
        *(start for start in starts if start not in ("", "HEAD")),
    ]
    found += [old for old, new in reversed(moves) if new == name]
    return next((short_name(old) if old.startswith("refs/") else old for old in found), "")
