"""A handoff's commit: checking what git's hooks have made of it, and explaining a failure."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

from memory_harness import messages
from memory_harness.errors import Fault
from memory_harness.guards import barred
from memory_harness.project.project import Project
from memory_harness.system.commit import Commit, CommitFailed, Staged
from memory_harness.system.git import Repository
from memory_harness.text import display, redact
from memory_harness.work import ignored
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
_WAY_OUT = "To stop without a commit, run `memory-harness checkpoint --no-commit REASON`."


@contextlib.contextmanager
def turn_to_commit(project: Project, repository: Repository) -> Iterator[None]:
    """From choosing the paths to the commit, no other handoff is under way."""
    with project.store.lock("commit", _WAIT_SECONDS):
        Commit(repository, project.store.writable(_RECORD)).clear_up()
        yield


def commit(
    project: Project, repository: Repository, work: Work, paths: list[str], message: str
) -> list[str]:
    """Returns what the commit holds, to which the repository's hooks may have added."""
    if not paths:
        return []
    holds: list[str] = []
    whole = Repository(repository.top, repository.top)
    outside = set(whole.status().dirty) if repository.prefix else set()

    def check(staged: Staged) -> None:
        blobs = {_from_project(repository, path): blob for path, (_, blob) in staged.items()}
        theirs = [_from_project(repository, path) for path in staged.keys() & outside]
        _check(project, whole, work, set(paths), blobs, [p for p in theirs if p.startswith("..")])
        holds[:] = sorted(blobs)

    removals = [path for path in paths if path in work.tree.kept_on_disk]
    removals = [p for p in removals if p in work.to_untrack or p not in work.tree.untracked]
    maker = Commit(repository, project.store.writable(_RECORD))
    try:
        made = maker.make(work.tree.head, paths, removals, redact.redact(message), check)
    except CommitFailed as failure:
        raise Fault(_explained(str(failure)[-_SHOWN_OF_GIT:])) from None
    return holds if made else []


def _from_project(repository: Repository, path: str) -> str:
    return os.path.relpath(path, repository.prefix) if repository.prefix else path


def _check(
    project: Project,
    whole: Repository,
    work: Work,
    chosen: set[str],
    blobs: dict[str, str],
    dirty_outside: list[str],
) -> None:
    """A hook may add a file of its own making, but no change that was there before it ran."""
    extra = sorted(blobs.keys() - chosen)
    theirs = {path for path in extra if work.claim(path) not in (CLEAN, HOOK_MADE)}
    theirs |= set(dirty_outside) | ignored.among(work.once_ignored, work.tree, extra)
    in_checkout = {os.path.relpath(f"{project.root}/{path}", whole.top): path for path in extra}
    matching = whole.matching_ignore_rules(list(in_checkout))
    tracked = whole.blobs(work.tree.head, matching) if matching and work.tree.head else {}
    theirs |= {in_checkout[path] for path in matching if path not in tracked}
    if theirs:
        raise Fault(
            "The checkpoint is saved, but nothing was committed: a git hook added "
            f"{display.path_list(sorted(theirs))} to the commit, with changes that this handoff "
            "was not to take. If they are yours, name them too. If not, tell the user. "
            f"{_WAY_OUT}"
        )
    for path, blob in blobs.items():
        if blob == work.tree.dirty.get(path) or not blob.strip("0"):
            continue
        if why := barred.in_content(project, work.tree.head, path, work.renamed.get(path, "")):
            left_out = messages.barred(path, why)
            raise Fault(f"The checkpoint is saved, but nothing was committed. {left_out}")


def _explained(words: str) -> str:
    lines = words.lower().split("\n")
    own_words = "\n".join(line for line in lines if line.startswith(("fatal:", "error:", "***")))
    causes = (cause for signs, cause in _CAUSES.items() if any(s in own_words for s in signs))
    return (
        f"git said:\n{words or '(nothing)'}\nThe checkpoint is saved and no change is lost, but "
        f"the commit failed: {next(causes, _OTHER_CAUSE)}. {_WAY_OUT}"
    )
