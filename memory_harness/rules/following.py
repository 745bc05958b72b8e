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
from memory_harness.project.branch_folders import written_at
from memory_harness.project.project import Project
from memory_harness.rules import in_git, record
from memory_harness.rules.in_git import History
from memory_harness.rules.record import CloneRecord, Worktree
from memory_harness.rules.rule import Rule
from memory_harness.system import files
from memory_harness.system.git import OWN_COMMITS, ReflogLine, Repository

_MOST_MOVES = 200
_MOST_REPLAYED = 20
_RESET_SECONDS = 5  # From when a reset rewrites a file until it ends.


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

    @property
    def reverts(self) -> bool:
        return self.line.words.startswith("revert:")

    @property
    def amends(self) -> bool:
        return self.line.words.startswith("commit (amend)")


def default_branch(project: Project) -> str:
    repository = project.repository
    assert repository
    configured = project.config.memory.default_branch
    return configured or branch_folders.default_branch(repository.branch(), repository.refs())


def follow(project: Project, git_since: float) -> None:
    """`git_since`: from then on the agent has run git to discard changes. 0 if it has not."""
    if project.repository and not project.locations.private:
        with record.changing(project) as clone:
            _Follower(project, project.repository, clone, git_since).run()


class _Follower:
    def __init__(
        self, project: Project, repository: Repository, clone: CloneRecord, git_since: float
    ) -> None:
        self._project = project
        self._repository = repository
        self._clone = clone
        self._git_since = git_since
        self._history = History(repository)
        self._tip = self._default_tip()

    def _default_tip(self) -> str:
        name = default_branch(self._project)
        for ref in (f"refs/heads/{name}", f"refs/remotes/origin/{name}"):
            if found := self._repository.lines("rev-parse", "-q", "--verify", ref):
                return found[0]
        return ""

    def run(self) -> None:
        clone = self._clone
        repositories = self._repositories()
        moves = {name: self._new_moves(name, one) for name, one in repositories.items()}
        self._replay([move for listed in moves.values() for move in listed])
        # Wherever a file cannot be read, nothing is changed.
        with contextlib.suppress(Fault):
            self._follow_default_branch()
        for name in clone.worktrees.keys() - repositories.keys():
            for rule in clone.worktrees.pop(name).added.values():
                if rule.id in clone.made_here:
                    clone.keep_unsaved(rule)
        for name, repository in repositories.items():
            with contextlib.suppress(Fault):
                self._follow_files(repository, clone.worktrees[name], moves[name])
        with contextlib.suppress(Fault):
            self._follow_deletions_by_others()

    def _repositories(self) -> dict[str, Repository]:
        """Each worktree, under a name that lasts when the clone is moved."""
        own = self._repository
        found = [own]
        for root in self._project.other_worktrees():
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
                if move.is_reset:
                    self._replay_reset(move)
                elif move.reverts and self._touches_work(move):
                    self._keep_despite(move)
                else:
                    self._replay_commit(move)

    def _touches_work(self, move: _Move) -> bool:
        """A handoff commits rules along with work, and undoing the work is no word on them."""
        changed = self._repository.between(move.old, move.line.commit)
        return bool(self._project.locations.work_among(changed))

    def _keep_despite(self, move: _Move) -> None:
        before = self._history.at(move.old)
        for rule_id in self._history.at(move.line.commit).deleted_since(before):
            self._clone.keep_unsaved(before.rules[rule_id])

    def _replay_reset(self, move: _Move) -> None:
        clone = self._clone
        before = self._history.at(move.old)
        after = self._history.at(move.line.commit)
        # These are uncommitted again. The files will show whether the reset took them away too.
        for rule_id in after.deleted_since(before) & clone.kept.keys():
            if not self._history.is_on_a_local_branch(rule_id):
                clone.keep_unsaved(before.rules[rule_id])
                move.worktree.added[rule_id] = before.rules[rule_id]
        brought_back = (after.rules.keys() - before.rules.keys()) & clone.dropped.keys()
        if brought_back and not self._touches_work(move):
            for rule_id in brought_back:
                clone.revive(rule_id)
                clone.keep(after.rules[rule_id])

    def _replay_commit(self, move: _Move) -> None:
        clone = self._clone
        before = self._history.at(move.old)
        after = self._history.at(move.line.commit)
        for rule in after.changed_since(before).values():
            if rule.id in before.rules:
                clone.outdated(before.rules[rule.id])
            elif rule.id not in move.worktree.added:
                # If it was in the file already, committing it is no news that would undo a drop.
                clone.revive(rule.id)
            clone.keep(rule)
            move.worktree.added.pop(rule.id, None)
        deleted = after.deleted_since(before)
        if move.amends and deleted:
            # A rule that is only taken out of this commit again may be the default branch's.
            parent = "".join(self._repository.lines("rev-parse", "-q", "--verify", f"{move.old}^"))
            never_here = deleted - self._history.at(parent).rules.keys()
            deleted -= never_here & self._history.at(self._tip).rules.keys()
        for rule_id in deleted | (after.marked - before.marked):
            clone.drop(rule_id)

    def _follow_default_branch(self) -> None:
        clone = self._clone
        tip = self._tip
        if not tip or tip == clone.default_tip:
            return
        base = self._last_in_common(clone.default_tip, tip)
        before = self._history.at(base)
        after = self._history.at(tip)
        for rule_id, rule in after.changed_since(before).items():
            if base and rule_id in clone.dropped and self._was_put_back(rule_id, base):
                clone.revive(rule_id)
            kept = clone.kept.get(rule_id)
            follows_kept = kept and before.rules.get(rule_id, rule).substance == kept.substance
            if rule_id not in clone.unsaved and (follows_kept or not clone.is_outdated(rule)):
                clone.keep(rule)
        gone = after.deleted_since(before)
        if base and after.has_memory and clone.kept.keys() - after.rules.keys():
            gone |= self._history.ids_removed(f"{base}..{tip}") - after.rules.keys()
        for rule_id in (gone - clone.unsaved) | after.marked:
            clone.drop(rule_id)
        clone.default_tip = tip

    def _last_in_common(self, old: str, new: str) -> str:
        """A branch that was only set back has deleted nothing since this commit."""
        repository = self._repository
        if not old:
            return ""
        if found := repository.lines("merge-base", old, new):
            return found[0]
        is_shallow = os.path.exists(f"{repository.common_folder()}/shallow")
        return old if is_shallow and repository.run("cat-file", "-e", old) is not None else ""

    def _was_put_back(self, rule_id: str, base: str) -> bool:
        """Whether someone added it after the drop, as by a revert. A merge only brings it along."""
        at = self._history.at
        later = self._history.written_after(self._clone.dropped[rule_id], f"{base}..{self._tip}")
        return any(rule_id in at(new).rules.keys() - at(f"{new}^").rules.keys() for new in later)

    def _follow_files(self, repository: Repository, worktree: Worktree, moves: list[_Move]) -> None:
        if repository.mid_operation() or os.path.exists(f"{repository.folder}/SQUASH_MSG"):
            return  # What differs from the commit then is the other side's.
        clone = self._clone
        committed = self._history.at(repository.head())
        now = in_git.in_files(repository.root)
        added = now.changed_since(committed)
        for rule_id in added.keys() - worktree.added.keys() - committed.rules.keys():
            clone.revive(rule_id)
        for rule in worktree.added.values():
            if rule.id in added or rule.is_like(committed.rules.get(rule.id)):
                continue
            if rule.id in clone.made_here and self._git_took(rule, repository, moves):
                clone.keep_unsaved(rule)
            elif rule.id in clone.unsaved:
                clone.forget(rule.id)
        for rule_id in now.marked - committed.marked:
            clone.drop(rule_id)
        worktree.added = added
        worktree.removed = sorted(committed.rules.keys() - now.rules.keys())

    def _git_took(self, rule: Rule, repository: Repository, moves: list[_Move]) -> bool:
        """Whether it was git, and no editor, that took the uncommitted rule out of its file."""
        rewritten = written_at(f"{repository.root}/{rule.source}")
        agent_ran_git = self._git_since and repository is self._repository
        if agent_ran_git and (not rewritten or rewritten >= self._git_since):
            return True
        if resets := [move.line.time for move in moves if move.is_reset]:
            # A reset ends by writing this file, unless refs are kept in tables.
            ended = written_at(f"{repository.folder}/ORIG_HEAD") or resets[-1] + 1
            if 0 <= ended - rewritten <= _RESET_SECONDS:
                return True
        return self._history.is_stashed(rule)

    def _follow_deletions_by_others(self) -> None:
        """Those on this branch of rules of ours, and those from before the clone was made."""
        clone = self._clone
        head = self._repository.head()
        if not head or head == self._tip:
            return
        here = self._history.at(head)
        on_default = self._history.at(self._tip)
        missing = clone.kept.keys() - clone.unsaved - here.rules.keys() - on_default.rules.keys()
        if missing and here.has_memory:
            walk = f"{self._tip}..{head}" if self._tip else head
            for rule_id in missing & self._history.ids_removed(walk):
                clone.drop(rule_id)
        unknown = here.rules.keys() - clone.kept.keys() - clone.dropped.keys()
        if unknown and self._tip:
            base = self._history.at(self._last_in_common(head, self._tip))
            for rule_id in unknown & on_default.deleted_since(base):
                clone.drop(rule_id)
