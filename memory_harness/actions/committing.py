"""A handoff's commit: checking what git's hooks have made of it, and explaining a failure."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

from memory_harness.errors import Fault
from memory_harness.messages import handoff_messages
from memory_harness.project.project import Project
from memory_harness.system.commit import Commit, CommitFailed, Staged
from memory_harness.system.git import Repository
from memory_harness.text import redact
from memory_harness.work import barred, ignored
from memory_harness.work.claims import CLEAN, HOOK_MADE
from memory_harness.work.work import Work

_RECORD = "commit.txt"
_WAIT_SECONDS = 120
_NOTES_WAIT_SECONDS = 10
_MOST_OF_GITS_WORDS = 3_000


@contextlib.contextmanager
def turn_to_commit(project: Project, repository: Repository) -> Iterator[None]:
    """From choosing the paths to the commit, no other handoff is under way."""
    with project.store.lock("commit", _WAIT_SECONDS):
        maker = Commit(repository, project.store.writable(_RECORD))
        maker.clear_up()
        maker.wait_for_lock()  # Before the look, so that a save made meanwhile is seen.
        yield


@contextlib.contextmanager
def between_commits(project: Project) -> Iterator[None]:
    """Notes that are written during another handoff's commit would make that one fail.

    A commit that takes long is running git's hooks, and allows for changes. The notes go ahead.
    """
    with contextlib.ExitStack() as locks:
        with contextlib.suppress(Fault):
            locks.enter_context(project.store.lock("commit", _NOTES_WAIT_SECONDS))
        yield


def commit(
    project: Project,
    repository: Repository,
    work: Work,
    paths: list[str],
    message: str,
    *,
    has_hooks: bool,
) -> list[str]:
    """Returns the paths in the commit, to which the repository's hooks may have added."""
    if not paths:
        return []
    tree = work.tree
    # These leave git but stay on disk.
    removals = [path for path in paths if path in tree.kept_on_disk]
    removals = [path for path in removals if path in work.to_untrack or path not in tree.untracked]
    check = _Check(project, repository, work, paths, has_hooks)
    maker = Commit(repository, project.store.writable(_RECORD))
    try:
        made = maker.make(tree.head, paths, removals, redact.redact(message), check.examine)
    except CommitFailed as failure:
        raise Fault(handoff_messages.commit_failed(str(failure)[-_MOST_OF_GITS_WORDS:])) from None
    return check.paths if made else []


class _Check:
    """Examines what git is about to commit, and raises a Fault if that is not what was chosen."""

    def __init__(
        self,
        project: Project,
        repository: Repository,
        work: Work,
        chosen: list[str],
        has_hooks: bool,
    ) -> None:
        self.paths: list[str] = []
        self._project = project
        self._repository = repository
        self._work = work
        self._chosen = set(chosen)
        self._has_hooks = has_hooks
        self._whole = Repository(repository.top, repository.top)
        # The look at the tree takes in only the project, which may be a part of the checkout.
        self._dirty_outside: set[str] = set()
        if repository.prefix:
            dirty = map(self._from_project, self._whole.status().dirty)
            self._dirty_outside = {path for path in dirty if path.startswith("..")}

    def examine(self, staged: Staged) -> None:
        blobs = {self._from_project(path): blob for path, (_, blob) in staged.items()}
        tree = self._work.tree
        root = self._repository.root
        extra = blobs.keys() - self._chosen
        changed = {path for path in self._chosen & blobs.keys() if tree.has_changed(root, path)}
        if (extra or changed) and not self._has_hooks:
            raise Fault(handoff_messages.CHANGED_MEANWHILE)
        if theirs := self._not_made_by_hooks(sorted(extra)):
            raise Fault(handoff_messages.hook_added(theirs))
        for path in sorted(extra | changed):
            content = barred.as_text(self._whole.run("cat-file", "blob", blobs[path]) or b"")
            if why := barred.in_content(self._project, self._work, path, [(0, content)]):
                raise Fault(handoff_messages.hook_wrote_barred(path, why))
        self.paths = sorted(blobs)

    def _not_made_by_hooks(self, extra: list[str]) -> list[str]:
        """A hook may add a file of its own making, but no change that was there before it ran."""
        work = self._work
        whole = self._whole
        found = {path for path in extra if work.claim(path) not in (CLEAN, HOOK_MADE)}
        found |= self._dirty_outside.intersection(extra)
        found |= ignored.among(work.once_ignored, work.tree, extra)
        from_top = [os.path.normpath(self._repository.prefix + path) for path in extra]
        matching = whole.matching_ignore_rules(from_top)
        tracked = whole.blobs(work.tree.head, matching) if matching and work.tree.head else {}
        found |= {self._from_project(path) for path in matching if path not in tracked}
        return sorted(found)

    def _from_project(self, path: str) -> str:
        prefix = self._repository.prefix
        return os.path.relpath(path, prefix) if prefix else path
