"""Facts that put the memory in doubt: what has happened in commits and in other worktrees."""

from __future__ import annotations

from memory_harness.checkpoints.records import LatestCheckpoint
from memory_harness.errors import Fault
from memory_harness.project.store import Store
from memory_harness.session import session as sessions
from memory_harness.system import git
from memory_harness.text import display
from memory_harness.work import worktrees
from memory_harness.work.work import Work

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.memory.progress.summary import Progress
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session


MANY_COMMITS = 10
_MOST_WORKTREES = 10


def facts(project: Project, session: Session | None, work: Work, progress: Progress) -> list[str]:
    repository = project.repository
    tree = work.tree
    found = []
    if repository is None or work.git_failed or not tree.head:
        return []
    path = progress.file.in_tree
    try:
        if path and progress.digest and path not in tree.dirty:
            commits = project.store.cached(
                "behind",
                [tree.head, path],
                lambda: repository.commits_since_change(path, tree.head),
            )
            if commits >= MANY_COMMITS:
                found.append(
                    f"{progress.name} is {commits:,} commits behind: check it against the code."
                )
        if tree.diverged and (behind := repository.count("HEAD..@{upstream}")) >= MANY_COMMITS:
            found.append(f"The branch is {behind:,} commits behind its upstream, as last fetched.")
        for root in repository.other_worktrees()[:_MOST_WORKTREES]:
            if left := _left_in(root, session):
                place = display.path_name(root)
                found.append(
                    f"An agent left work in the worktree {place}: {display.path_list(left, 5)}."
                )
        absent = [s for s in sessions.recent(project.store) if s.turn.elsewhere]
        absent = [s for s in absent if (session and s.id == session.id) or not s.is_live()]
        if left := worktrees.left_uncommitted(absent):
            found.append(f"An agent left edits in another worktree: {display.path_list(left, 5)}.")
    except Fault:
        pass  # These are extras, and the next look at the tree reports a git that fails.
    return found


def _left_in(root: str, own: Session | None) -> list[str]:
    """What sessions that are no longer at work there have left uncommitted, or uncovered."""
    store = Store(root)
    dirty = set[str]()
    stale = set[str]()
    latest = LatestCheckpoint(store)
    for session in sessions.recent(store):
        if (own and session.id == own.id) or not session.is_live():
            work = Work.load(store, session.id)
            dirty |= {*work.dirty, *session.turn.edits}
            stale |= set(work.stale if int(session.seen) >= latest.time else ())
    top = git.checkout_top(root) if dirty else None
    return sorted(
        stale | dirty.intersection(git.Repository(top, root).status().dirty if top else ())
    )
