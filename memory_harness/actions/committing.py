"""A handoff's commit: checking what git's hooks have made of it, and explaining a failure."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

from memory_harness.errors import Fault
from memory_harness.messages import commit_messages
from memory_harness.project.project import Project
from memory_harness.system.commit import Commit, CommitFailed, Staged
from memory_harness.system.git import Repository
from memory_harness.text import display, redact
from memory_harness.work import barred, ignored
from memory_harness.work.claims import CLEAN, HOOK_MADE
from memory_harness.work.work import Work

_RECORD = "commit.txt"
_WAIT_SECONDS = 120
_SHOWN_OF_GIT = 3_000
# By a sign in git's words: the cause, and who can do what about it.
_CAUSES = {
    ("who you are", "empty ident", "auto-detect"): "git has no user.name or user.email. Do not "
    "make one up: ask the user to set them",
    ("failed to sign", "failed to write commit object", "signing"): "the commit could not be "
    "signed. Do not turn signing off: tell the user",
    ("read-only file system", "operation not permitted", "permission denied"): "git's folder "
    "cannot be written, as in a sandbox. Tell the user",
    (".lock': file exists",): "another git holds a lock. If none is running, ask the user to "
    "remove the lock; or wait, and repeat this command",
    ("made meanwhile", "cannot lock ref"): "someone else committed at the same time. Repeat this "
    "command",
}
_OTHER_CAUSE = "see git's words above. If a git hook objects, mend that and repeat this command"
_NO_COMMIT = "The checkpoint is saved, but nothing was committed"
_WAY_OUT = "To stop without a commit, run `memory-harness checkpoint --no-commit REASON`."


@contextlib.contextmanager
def turn_to_commit(project: Project, repository: Repository) -> Iterator[None]:
    """From choosing the paths to the commit, no other handoff is under way."""
    with project.store.lock("commit", _WAIT_SECONDS):
        maker = Commit(repository, project.store.writable(_RECORD))
        maker.clear_up()
        maker.wait_for_lock()  # Before the look, so that a save made meanwhile is seen.
        yield


def commit(
    project: Project, repository: Repository, work: Work, paths: list[str], message: str
) -> list[str]:
    """Returns what the commit holds, to which the repository's hooks may have added."""
    if not paths:
        return []
    tree = work.tree
    removals = [path for path in paths if path in tree.kept_on_disk]
    removals = [path for path in removals if path in work.to_untrack or path not in tree.untracked]
    check = _Check(project, repository, work, paths)
    maker = Commit(repository, project.store.writable(_RECORD))
    try:
        made = maker.make(tree.head, paths, removals, redact.redact(message), check.of)
    except CommitFailed as failure:
        raise Fault(_explained(str(failure)[-_SHOWN_OF_GIT:])) from None
    return check.paths if made else []


class _Check:
    """Of what git is about to commit. It raises a Fault if that is not what was chosen."""

    def __init__(
        self, project: Project, repository: Repository, work: Work, chosen: list[str]
    ) -> None:
        self.paths: list[str] = []
        self._project = project
        self._repository = repository
        self._work = work
        self._chosen = set(chosen)
        self._has_hooks = repository.has_commit_hooks()
        self._whole = Repository(repository.top, repository.top)
        # The look at the tree takes in only the project, which may be a part of the checkout.
        dirty = map(self._from_project, self._whole.status().dirty if repository.prefix else [])
        self._dirty_outside = {path for path in dirty if path.startswith("..")}

    def of(self, staged: Staged) -> None:
        blobs = {self._from_project(path): blob for path, (_, blob) in staged.items()}
        tree = self._work.tree
        root = self._repository.root
        extra = blobs.keys() - self._chosen
        changed = {path for path in self._chosen & blobs.keys() if tree.has_changed(root, path)}
        if (extra or changed) and not self._has_hooks:
            raise Fault(
                f"{_NO_COMMIT}: someone saved or staged a file just then. Repeat this command."
            )
        if theirs := self._not_made_by_hooks(sorted(extra)):
            raise Fault(
                f"{_NO_COMMIT}: a git hook added {display.path_list(theirs)} to the commit, with "
                "changes that this handoff was not to take. If they are yours, name them too. If "
                f"not, tell the user. {_WAY_OUT}"
            )
        for path in sorted(extra | changed):
            content = barred.as_text(self._whole.run("cat-file", "blob", blobs[path]) or b"")
            if why := barred.in_content(self._project, self._work, path, [(0, content)]):
                raise Fault(f"{_NO_COMMIT}. {commit_messages.barred(path, why)}")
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


def _explained(words: str) -> str:
    lines = words.lower().split("\n")
    own_words = "\n".join(line for line in lines if line.startswith(("fatal:", "error:", "***")))
    causes = (cause for signs, cause in _CAUSES.items() if any(s in own_words for s in signs))
    return (
        f"git said:\n{words or '(nothing)'}\nThe checkpoint is saved and no change is lost, but "
        f"the commit failed: {next(causes, _OTHER_CAUSE)}. {_WAY_OUT}"
    )
