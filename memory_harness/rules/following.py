"""Bringing the clone's record up to date, once a file of rules has changed in some worktree.

It reads the commits made here since the last time, then the default branch, then what is not
committed. A deletion that is not committed holds only while it lasts, so an editor can undo it.
"""

import contextlib
import os
from itertools import pairwise, takewhile
from typing import NamedTuple

from memory_harness.errors import Fault
from memory_harness.project import branch_folders
from memory_harness.project.project import Project
from memory_harness.rules import in_git, places, record
from memory_harness.rules.in_git import History, Version
from memory_harness.rules.record import LOST, STASHED, CloneRecord, Rules, Worktree
from memory_harness.system import files
from memory_harness.system.git import OWN_COMMITS, ReflogLine, Repository

_MOST_MOVES = 200
_MOST_REPLAYED = 20


class _Move(NamedTuple):
    """An entry of a worktree's reflog."""

    old: str
    line: ReflogLine
    worktree: Worktree

    @property
    def is_commit(self) -> bool:
        return self.line.words.startswith(OWN_COMMITS)

    @property
    def is_reset(self) -> bool:
        return self.line.words.startswith("reset:")


def default_branch(project: Project) -> str:
    repository = project.repository
    assert repository
    configured = project.config.memory.default_branch
    return configured or branch_folders.default_branch(repository.branch(), repository.refs())


def follow(project: Project, *, git_ran: bool) -> None:
    if project.repository is None:
        return
    if project.locations.private:
        files.remove(places.record(project))  # It would be out of date once the memory is shared.
        return
    with record.changing(project) as clone:
        _Follower(project, project.repository, clone).run(git_ran=git_ran)


def _changed(before: Version, after: Version) -> Rules:
    old = {rule.id: rule.substance for rule in before.rules.values()}
    return {key: rule for key, rule in after.rules.items() if old.get(key) != rule.substance}


def _deleted(before: Version, after: Version) -> set[str]:
    """Taking the memory out of git altogether is no word on any one rule."""
    return before.rules.keys() - after.rules.keys() if after.has_files else set()


class _Follower:
    def __init__(self, project: Project, repository: Repository, clone: CloneRecord) -> None:
        self._project = project
        self._repository = repository
        self._clone = clone
        self._history = History(repository)

    def run(self, *, git_ran: bool) -> None:
        clone = self._clone
        repositories = self._repositories()
        moves = {name: self._new_moves(name, one) for name, one in repositories.items()}
        self._replay([move for listed in moves.values() for move in listed])
        self._follow_default_branch()

        stash = "".join(self._repository.stashes()[:1])
        was_stashed = stash not in ("", clone.stash)
        clone.stash = stash
        for name in clone.worktrees.keys() - repositories.keys():
            for rule in clone.worktrees.pop(name).added.values():
                clone.keep_unsaved(rule, LOST)
        for name, repository in repositories.items():
            was_reset = any(move.is_reset for move in moves[name])
            if was_stashed:
                taken = STASHED
            elif was_reset or (git_ran and repository is self._repository):
                taken = LOST
            else:
                taken = ""
            with contextlib.suppress(Fault):  # A file that cannot be read changes nothing.
                self._follow_files(repository, clone.worktrees[name], taken)
        self._follow_deletions_on_this_branch()

    def _repositories(self) -> dict[str, Repository]:
        """Each worktree, under a name that lasts when the clone is moved."""
        own = self._repository
        found = [own]
        for root in places.other_worktrees(self._project):
            top = f"{root}/".removesuffix(own.prefix).rstrip("/")
            found.append(Repository(top, root))
        common = os.path.realpath(own.common_folder())
        return {os.path.relpath(os.path.realpath(one.folder), common): one for one in found}

    def _new_moves(self, name: str, repository: Repository) -> list[_Move]:
        """Oldest first. What was done before there was a record is not read."""
        worktree = self._clone.worktrees.setdefault(name, Worktree({}))
        lines = repository.reflog("HEAD", _MOST_MOVES)
        keys = [f"{line.commit} {line.time} {files.digest(line.words)}" for line in lines]
        last_move = worktree.last_move
        worktree.last_move = "".join(keys[:1])
        has_expired = last_move and last_move not in keys and len(keys) < _MOST_MOVES
        if self._clone.is_new or has_expired:
            return []
        count = len(list(takewhile(lambda key: key != last_move, keys)))
        moves = [_Move(old.commit, new, worktree) for new, old in pairwise(lines[: count + 1])]
        return moves[::-1]

    def _replay(self, moves: list[_Move]) -> None:
        own = [move for move in moves if move.is_commit or move.is_reset]
        own = [move for move in own if move.old != move.line.commit]
        if not own:
            return
        ends = {commit for move in own for commit in (move.old, move.line.commit)}
        changing = self._history.that_change_rules(sorted(ends))
        # An amended commit counts as well as the one that takes its place.
        relevant = [move for move in own if changing & {move.old, move.line.commit}]
        for move in sorted(relevant, key=lambda move: move.line.time)[-_MOST_REPLAYED:]:
            with contextlib.suppress(Fault):
                self._replay_move(move)

    def _replay_move(self, move: _Move) -> None:
        clone = self._clone
        before = self._history.at(move.old)
        after = self._history.at(move.line.commit)
        for rule_id, rule in _changed(before, after).items():
            # If it was already in the file, committing it is no news that would undo a drop.
            if rule_id not in before.rules and rule_id not in move.worktree.added:
                if move.is_reset and rule_id not in clone.dropped:
                    continue
                clone.revive(rule_id)
            elif move.is_reset:
                continue
            if rule_id in before.rules:
                clone.outdated(before.rules[rule_id])
            clone.keep(rule)
        if move.is_commit:
            for rule_id in _deleted(before, after) | (after.marked - before.marked):
                clone.drop(rule_id)

    def _follow_default_branch(self) -> None:
        clone = self._clone
        repository = self._repository
        name = default_branch(self._project)
        tip = "".join(repository.lines("rev-parse", "-q", "--verify", f"refs/heads/{name}"))
        if not tip or tip == clone.default_tip:
            return
        # A branch that was only set back has deleted nothing, so the common commit is compared.
        base = ""
        if clone.default_tip:
            base = "".join(repository.lines("merge-base", clone.default_tip, tip))
        with contextlib.suppress(Fault):
            self._compare_tips(base, tip)
            clone.default_tip = tip

    def _compare_tips(self, base: str, tip: str) -> None:
        clone = self._clone
        before = self._history.at(base)
        after = self._history.at(tip)
        for rule_id, rule in _changed(before, after).items():
            if base and rule_id in clone.dropped and self._was_put_back(rule_id, base, tip):
                clone.revive(rule_id)
            kept = clone.kept.get(rule_id)
            follows_kept = kept and before.rules.get(rule_id, rule).substance == kept.substance
            if follows_kept or not clone.is_outdated(rule):
                clone.keep(rule)
        gone = _deleted(before, after) | after.marked
        if base and after.has_files and clone.kept.keys() - after.rules.keys():
            gone |= self._history.ids_removed(f"{base}..{tip}") - after.rules.keys()
        for rule_id in gone:
            clone.drop(rule_id)

    def _was_put_back(self, rule_id: str, base: str, tip: str) -> bool:
        """Whether someone added it after the drop, as by a revert. A merge only brings it along."""
        at = self._history.at
        later = self._history.written_after(self._clone.dropped[rule_id], f"{base}..{tip}")
        return any(rule_id in at(new).rules.keys() - at(f"{new}^").rules.keys() for new in later)

    def _follow_files(self, repository: Repository, worktree: Worktree, taken: str) -> None:
        """`taken` says how git may have taken a change out of the files, if it may have."""
        if repository.mid_operation() or os.path.exists(f"{repository.folder}/SQUASH_MSG"):
            return  # What differs from the commit then is the other side's.
        clone = self._clone
        committed = self._history.at(repository.head())
        now = in_git.in_files(repository.root)
        added = _changed(committed, now)
        for rule_id in added.keys() - worktree.added.keys() - committed.rules.keys():
            clone.revive(rule_id)
        for rule_id, rule in worktree.added.items():
            if rule_id in now.rules:
                continue
            if taken:
                clone.keep_unsaved(rule, taken)
            elif rule_id in clone.unsaved:
                clone.forget(rule_id)
        for rule_id in now.marked - committed.marked:
            clone.drop(rule_id)
        worktree.added = added
        worktree.removed = sorted(committed.rules.keys() - now.rules.keys())

    def _follow_deletions_on_this_branch(self) -> None:
        """A teammate may delete a rule of ours here, before it reaches the default branch."""
        clone = self._clone
        head = self._repository.head()
        if not head or head == clone.default_tip:
            return
        with contextlib.suppress(Fault):
            here = self._history.at(head)
            on_default = self._history.at(clone.default_tip)
            elsewhere = clone.kept.keys() - here.rules.keys() - on_default.rules.keys()
            if elsewhere and here.has_files:
                walk = f"{clone.default_tip}..{head}" if clone.default_tip else head
                for rule_id in elsewhere & self._history.ids_removed(walk):
                    clone.drop(rule_id)
