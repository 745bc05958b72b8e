"""Facts that put the memory in doubt: what has happened in commits and in other worktrees."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from memory_harness.checkpoints.records import LatestCheckpoint
from memory_harness.errors import Fault
from memory_harness.memory.progress.summary import Progress
from memory_harness.messages import bundle_messages
from memory_harness.project.project import Project
from memory_harness.session import lookup
from memory_harness.session.session import Session
from memory_harness.state.store import Store
from memory_harness.system import git, git_files
from memory_harness.work import worktrees
from memory_harness.work.work import Work

MANY_COMMITS = 10
_MOST_WORKTREES = 10


def doubts(
    project: Project, session: Session | None, work: Work, progress: Progress
) -> Iterator[str]:
    repository = project.repository
    tree = work.tree
    if repository is None or work.git_failed or not tree.head:
        return
    path = progress.file.in_tree
    # These facts are extras, and the next look at the tree reports a git that fails.
    with contextlib.suppress(Fault):
        if path and progress.digest and path not in tree.dirty:
            commits = project.store.cached(
                "behind",
                [tree.head, path],
                lambda: repository.commits_since_change(path, tree.head),
            )
            if commits >= MANY_COMMITS:
                yield bundle_messages.progress_is_behind(progress.name, commits)
        if tree.diverged:
            commits = repository.count("HEAD..@{upstream}")
            if commits >= MANY_COMMITS:
                yield bundle_messages.branch_is_behind(commits)
        for root in project.other_worktrees()[:_MOST_WORKTREES]:
            if left := _left_in(root, session):
                yield bundle_messages.work_left_in(root, left)
        strayed = [other for other in lookup.recent(project.store) if other.turn.elsewhere]
        if left := worktrees.left_uncommitted([s for s in strayed if _has_left(s, session)]):
            yield bundle_messages.edits_left_elsewhere(left)


def _has_left(other: Session, own: Session | None) -> bool:
    """Whether its agent is no longer at work in another worktree: it is here, or has ended."""
    return (own is not None and other.id == own.id) or not other.is_live()


def _left_in(root: str, own: Session | None) -> list[str]:
    """What sessions that are no longer at work there have left uncommitted, or uncovered."""
    store = Store(root)
    latest = LatestCheckpoint(store)
    edited: set[str] = set()
    left: set[str] = set()
    for session in lookup.recent(store):
        if _has_left(session, own):
            work = Work.load(store, session.id)
            edited.update(work.dirty, session.turn.edits)
            if int(session.seen) >= latest.time:
                left.update(work.stale)
    top = git_files.checkout_top(root) if edited else None
    if top:
        left |= edited.intersection(git.Repository(top, root).status().dirty)
    return sorted(left)
