"""What shows that a goal may be over: that it was finished, or what became of its branch."""

import contextlib
import re
from typing import NamedTuple

from memory_harness.errors import Fault
from memory_harness.memory.progress.place import goal_key
from memory_harness.memory.progress.summary import Progress
from memory_harness.messages import goal_messages
from memory_harness.project import branch_fate, inventory
from memory_harness.project.branch_folders import default_branch
from memory_harness.project.file import File
from memory_harness.project.lineage import short_name
from memory_harness.project.project import Project
from memory_harness.state import kinds
from memory_harness.state.store import Store
from memory_harness.system.git import Repository
from memory_harness.work.tree import Tree

NAME = "goals.json"
# The subjects that git, GitHub, GitLab, Gitea and Bitbucket give a merge commit.
_MERGE = (
    r"Merge branch '([^']+)'(?! of )|Merge remote-tracking branch '[^/']+/([^']+)'"
    r"|Merge pull request #\d+ from [^/\s]+/(\S+)|Merge pull request '.*' \(#\d+\) from (\S+)"
    r"|Merged in (\S+) \(pull request"
)


class _Origin(NamedTuple):
    head: str = ""
    branch: str = ""
    state: str = ""  # One of the two below, if either.


_FINISHED = "finished"
_REOPENED = "reopened"  # It was given again after another branch's own file had finished it.


def note(project: Project, goal: str, branch: str, head: str, *, is_written_now: bool) -> None:
    """A goal also moves to a branch that is cut before anything else was committed."""
    if not goal:
        return
    key = goal_key(goal)
    known = _origin(project, key)
    if is_written_now:
        _record(
            project, key, _Origin(head, branch, _REOPENED if _finished_in(project, key) else "")
        )
    elif branch and known.branch and known.head == head:
        _record(project, key, known._replace(branch=branch))


def note_finished(project: Project, goal: str) -> None:
    """Another session or branch may still have the goal."""
    key = goal_key(goal)
    _record(project, key, _origin(project, key)._replace(state=_FINISHED))


def note_new_step(project: Project, goal: str) -> None:
    if was_finished(project, goal):
        key = goal_key(goal)
        _record(project, key, _origin(project, key)._replace(state=""))


def _record(project: Project, key: str, origin: _Origin) -> None:
    if origin == _origin(project, key):
        return
    # The clone's record outlasts a worktree, but a sandbox may not let a command write there.
    try:
        _keep(project.journals, key, origin)
        is_needed_here = key in _origins(project.store)
    except Fault:
        is_needed_here = True
    if is_needed_here:
        with contextlib.suppress(Fault):
            _keep(project.store, key, origin)


def _keep(store: Store, key: str, origin: _Origin) -> None:
    others = [item for item in _origins(store).items() if item[0] != key]
    kept = [*others, (key, " ".join(origin))][-kinds.GOALS.most_items :]
    store.write(NAME, {"origins": dict(kept)})


def _origins(store: Store) -> dict[str, str]:
    stored = store.read(NAME).get("origins")
    return {key: str(value) for key, value in stored.items()} if isinstance(stored, dict) else {}


def _origin(project: Project, key: str) -> _Origin:
    stored = _origins(project.store).get(key) or _origins(project.journals).get(key, "")
    return _Origin(*stored.split(" ", 2))


def was_reopened(project: Project, goal: str) -> bool:
    return _origin(project, goal_key(goal)).state == _REOPENED


def was_finished(project: Project, goal: str) -> bool:
    return _origin(project, goal_key(goal)).state == _FINISHED


def label(project: Project, progress: Progress, goal: str, tree: Tree) -> str:
    """Why the goal may be over, in words. Empty if nothing shows that."""
    repository = project.repository
    if not (goal and repository and tree.head):
        return ""
    # The label is an extra, and the next look at the tree reports a git that fails.
    with contextlib.suppress(Fault):
        key = goal_key(goal)
        head, branch, state = _origin(project, key)
        if state != _REOPENED and (finished_in := _finished_in(project, key)):
            return goal_messages.finished_elsewhere(finished_in)
        if state == _FINISHED:
            return goal_messages.FINISHED_BEFORE
        if branch and branch == tree.branch:
            return ""
        if branch:
            default = project.config.memory.default_branch
            fate = branch_fate.fate_of(repository, branch, default, since=head)
            return goal_messages.from_branch(branch, fate) if fate else ""
        if path := progress.file.in_tree:
            merged: str = project.store.cached(
                f"goal-merged-{key}",
                [f"/{tree.head} {tree.branch}"],
                lambda: _merge_that_brought(project, repository, path, goal, tree.branch),
            )
            return goal_messages.from_branch(merged, "merged") if merged else ""
    return ""


def _finished_in(project: Project, key: str) -> str:
    """Another branch's progress file, if that has finished the goal. No merge touches this one."""
    files = inventory.other_progress(project.locations)
    if not files:
        return ""
    finished = project.store.cached("goals-finished", files, lambda: _finished_goals(files))
    return finished.get(key, "")


def _finished_goals(files: list[File]) -> dict[str, str]:
    from memory_harness.memory.progress import finishing  # The parser, only on a cache miss.

    found = {}
    for file in files:
        with contextlib.suppress(Fault):
            found[finishing.finished_key(file.read())] = file.name
    return found


def _merge_that_brought(
    project: Project, repository: Repository, path: str, goal: str, present: str
) -> str:
    """For a goal that was not written in this clone: the branch that a merge commit names."""
    line = max(goal.split("\n"), key=len)[:200]
    walk = ("--first-parent", "-m", "-s", "-1", "--no-textconv", "--format=%P%x00%s", f"-S{line}")
    commit = "".join(repository.lines("log", *walk, "HEAD", "--", repository.prefix + path)[:1])
    parents, _, subject = commit.partition("\0")
    named = re.match(_MERGE, subject) if " " in parents else None
    if named is None:
        return ""
    branch = next(filter(None, named.groups()))
    refs = repository.refs()
    default = project.config.memory.default_branch or default_branch(present, refs)
    # Git says "into" of any branch but the default, and that one may only have been catching up.
    may_be_open = " into " in subject and branch in map(short_name, refs)
    return "" if branch in (present, default) or may_be_open else branch
