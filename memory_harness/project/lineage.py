"""What git's logs say of a branch: where it was cut from, and whether it was merged."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from memory_harness.system.git import ReflogLine, Repository

_CHECKOUT = "checkout: moving from "
_CREATED = "branch: Created from "
_RENAMED = "Branch: renamed "
_SHORTEST_COMMIT = 7


def short_name(ref: str) -> str:
    """The name of a local or a remote branch, without refs/heads/ or refs/remotes/REMOTE/."""
    leading_parts = 3 if ref.startswith("refs/remotes/") else 2
    return ref.split("/", leading_parts)[-1]


def is_commit(name: str) -> bool:
    return len(name) >= 40 and _is_hexadecimal(name)


def _is_hexadecimal(name: str) -> bool:
    return not name.strip("0123456789abcdef")


class _Checkout(NamedTuple):
    """A move of HEAD from the branch or commit `old` to `new`."""

    old: str
    new: str
    time: int
    commit: str
    left_at: str  # The commit that HEAD was on. Empty where the log begins.


class Lineage:
    """Logs can be off, or have expired. Every answer is then empty."""

    def __init__(self, repository: Repository, refs: dict[str, str]) -> None:
        self._repository = repository
        self._refs = refs
        self._logs: dict[str, list[ReflogLine]] = {}

    def _log(self, ref: str) -> list[ReflogLine]:
        if ref not in self._logs:
            self._logs[ref] = self._repository.reflog(ref)
        return self._logs[ref]

    def _checkouts(self) -> Iterator[_Checkout]:
        """Newest first."""
        log = self._log("HEAD")
        for before, logged in enumerate(log, 1):
            if logged.words.startswith(_CHECKOUT):
                old, _, new = logged.words.removeprefix(_CHECKOUT).partition(" to ")
                left_at = log[before].commit if before < len(log) else ""
                yield _Checkout(old, new, logged.time, logged.commit, left_at)

    def _creation(self, name: str) -> ReflogLine | None:
        log = self._log(f"refs/heads/{name}")
        return next((entry for entry in log if entry.words.startswith(_CREATED)), None)

    def _start(self, creation: ReflogLine) -> str:
        """What the branch was made from, as it was typed, but a branch by its short name."""
        start = creation.words.removeprefix(_CREATED)
        if f"refs/remotes/{start}" in self._refs:
            start = f"refs/remotes/{start}"
        return short_name(start) if start.startswith("refs/") else start

    def former_names(self, name: str) -> list[str]:
        """Newest first."""
        names = []
        for logged in self._log(f"refs/heads/{name}"):
            if logged.words.startswith(_RENAMED):
                old_ref = logged.words.removeprefix(_RENAMED).partition(" to ")[0]
                names.append(short_name(old_ref))
        return names

    def beginning(self, name: str) -> ReflogLine | None:
        """When a new branch got this name. None if it may continue an earlier branch."""
        creation = self._creation(name)
        if creation is None or name in self.former_names(name):
            return None
        start = self._start(creation)
        from_a_commit = len(start) >= _SHORTEST_COMMIT and _is_hexadecimal(start)
        if start in (name, "FETCH_HEAD") or from_a_commit:
            return None
        log = self._log(f"refs/heads/{name}")
        return next((entry for entry in log if entry.words.startswith(_RENAMED)), creation)

    def parent(self, name: str) -> str:
        """The branch that it was cut from, or the commit if HEAD was detached."""
        creation = self._creation(name)
        if creation is None:
            return ""
        start = self._start(creation)
        if start != "HEAD":
            return "" if start == name else start
        former_names = self.former_names(name)
        first_name = former_names[-1] if former_names else name
        arrivals = [
            move.old
            for move in self._checkouts()
            if move.new == first_name
            and move.commit == creation.commit
            and move.time >= creation.time
        ]
        return arrivals[-1] if arrivals else ""

    def detached_from(self, *, in_place: bool) -> str:
        """The branch that HEAD left last. `in_place`: only if it stayed on that branch's commit."""
        move = next((move for move in self._checkouts() if not is_commit(move.old)), None)
        if move is None or (in_place and move.commit != move.left_at):
            return ""
        return move.old

    def last_tip(self, is_meant: Callable[[str], bool], until: float) -> str:
        """The last commit, by that time, of a deleted branch whose name passes the test.

        The branch's own log was deleted with it, but HEAD's log shows when it was left or merged.
        """
        for move in self._checkouts():
            if move.time <= until and is_meant(move.old):
                return move.left_at
        for entry in self._log("HEAD"):
            action, _, name = entry.words.partition(": ")[0].partition(" ")
            if action == "merge" and entry.time <= until and is_meant(name):
                return entry.commit
        return ""

    def is_in(self, name: str, commit: str) -> bool:
        """Whether the branch has the commit's work, here or on a remote."""
        refs = (ref for ref in self._refs if short_name(ref) == name)
        return bool(commit) and any(self._repository.has_work_of(ref, commit) for ref in refs)
