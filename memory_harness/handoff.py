"""Ending a turn with one call: a checkpoint, and then a commit of what is the agent's."""

from __future__ import annotations

import os
import time

from memory_harness import messages
from memory_harness.checkpoints import by_command, sealing, uncommitted
from memory_harness.errors import Fault
from memory_harness.gates import stop as gate
from memory_harness.guards import frozen, secrets
from memory_harness.lifecycle.stop import assess
from memory_harness.memory.progress import Progress
from memory_harness.session import session as sessions
from memory_harness.system import commit, git
from memory_harness.text import display, redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memory_harness.project.project import Project
    from memory_harness.session.session import Session
    from memory_harness.system.git import Repository
    from memory_harness.work.work import Work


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
}
_OTHER_CAUSE = "see git's words above. If a git hook objects, mend that and repeat this command"


def hand_off(
    project: Project, changes: dict[str, list[str]], given: list[str], message: str
) -> Iterator[str]:
    """`given` are absolute paths. Yields what to say; a failed commit is a Fault."""
    caller, repository = sessions.calling(project.store), project.repository
    if repository and not (caller or given):
        raise Fault(
            "This is not run by an agent's session, so whose changes are whose is not known. "
            "Name the paths to commit: `memory-harness handoff PATH... -m MESSAGE`."
        )
    named = [_in_project(project, path) for path in given]
    by_command.checkpoint(project, changes)
    if repository is None:
        yield "Checkpoint saved. This is not a git repository, so nothing was committed."
    elif repository.mid_operation():
        raise Fault(
            "The checkpoint stands, but nothing was committed: a merge or the like is under way. "
            "Finish it with git."
        )
    elif caller:
        yield from _for_session(project, repository, caller.id, named, message)
    else:
        dirty, progress = repository.status().dirty, project.locations.progress()
        paths = [p for p in dirty if progress.is_among([p]) or any(_under(p, n) for n in named)]
        yield _commit(project, repository, paths, message)


def _in_project(project: Project, path: str) -> str:
    folder, name = os.path.split(os.path.normpath(path))
    if os.path.realpath(path) == project.root:
        return ""
    inside = os.path.relpath(os.path.join(os.path.realpath(folder), name), project.root)
    if inside.partition("/")[0] == "..":
        raise Fault(f"{path} is outside the project. Commit it with git.")
    known = project.repository and project.repository.blobs("HEAD", [inside])
    if not (os.path.lexists(path) or known):
        raise Fault(f"There is no {inside}, and git knows of none. Check the path.")
    return inside


def _under(path: str, named: str) -> bool:
    return not named or f"{path}/".startswith(f"{named}/")


def _for_session(
    project: Project, repository: Repository, session_id: str, named: list[str], message: str
) -> Iterator[str]:
    with by_command.changing(project, session_id) as (session, tracker, _):
        work = tracker.refresh()
        if work.git_failed:
            raise Fault(f"The checkpoint stands, but nothing was committed: {work.git_failed}")
        paths = _choose(project, session, work, named)
        # Leave to commit some files is none to commit the others.
        if not (named and project.locations.work_among(set(work.dirty) - {*paths, *work.mixed})):
            session.conversation.hold_commits("")
        was_covered, began = not work.stale, time.time()
        # The agent's own commit gains its checkpoint, so that no second one is needed.
        only_memory = paths and not project.locations.work_among(paths)
        amends = bool(
            only_memory and session.turn.committed == work.own_head == work.tree.head != ""
        )
        left = _left_out(work, paths)
    # The repository's hooks may run for minutes, and the session's own must not wait for them.
    try:
        amends = amends and repository.head_is_private()
        said = _commit(project, repository, paths, None if amends else message)
    finally:
        with by_command.changing(project, session_id) as (session, tracker, reply):
            session.turn.shell_ran(began, time.time())
            work = tracker.refresh()
            if was_covered:  # What those hooks reformatted is no new work.
                sealing.mark_covered(project, session, work, Progress(project))
            work.handed_off()
            facts = assess(project, session, work)
            reply.log("handoff", f"{len(paths)} files")
    yield " ".join([said, *left])
    yield _outlook(project, facts)


def _choose(project: Project, session: Session, work: Work, named: list[str]) -> list[str]:
    """A folder stands only for what is the session's in it. A file that is named is taken."""
    barred = {*work.mixed, *frozen.changed(project, session.turn, work)}
    work.disown(_unfinished_repositories(project, work))
    own = [p for p in {*work.dirty, *work.brought} if p not in barred and p not in work.disowned]
    if not named:
        declared = uncommitted.excused(project, work)
        return sorted(set(own) - set(project.locations.work_among(declared)))
    code = set(project.locations.work_among(own))
    chosen = {path for path in own if path not in code or any(_under(path, n) for n in named)}
    chosen |= set(named) & work.tree.dirty.keys() - barred
    work.disown([path for path in own if path not in chosen and path not in work.exact])
    return sorted(chosen)


def _unfinished_repositories(project: Project, work: Work) -> list[str]:
    """Nested ones that are no submodule, and submodules whose changes are in no commit."""
    folders = (p for p in work.dirty if os.path.lexists(f"{project.root}/{p}/.git"))
    return [
        path
        for path in folders
        if path in work.tree.untracked
        or git.Repository(*[f"{project.root}/{path}"] * 2).status().dirty
    ]


def _left_out(work: Work, paths: list[str]) -> list[str]:
    left = [path for path in work.not_ours_to_commit if path not in paths]
    nested = [path for path in left if work.tree.dirty[path] == "folder"]
    reasons = {
        "they held the user's own edits": [path for path in left if path in work.mixed],
        "each is a repository, to be committed from inside": nested,
        "they may not be yours; name any that are": [
            path for path in left if path not in work.mixed and path not in nested
        ],
    }
    return [f"Left out, as {why}: {display.path_list(p)}." for why, p in reasons.items() if p]


def _commit(project: Project, repository: Repository, paths: list[str], message: str | None) -> str:
    if not paths:
        return "Checkpoint saved. There is nothing to commit."
    if project.config.guards.secrets and (found := secrets.among(project, paths)):
        raise Fault(f"The checkpoint stands, but nothing was committed. {found[0].words}")
    try:
        made = commit.commit(repository, paths, message and redact.redact(message))
    except commit.CommitFailed as failure:
        words = str(failure)[-_SHOWN_OF_GIT:]
        own_words = "\n".join(
            line
            for line in words.lower().split("\n")
            if line.startswith(("fatal:", "error:", "***"))
        )
        causes = (c for signs, c in _CAUSES.items() if any(sign in own_words for sign in signs))
        raise Fault(
            f"git said:\n{words or '(nothing)'}\nThe checkpoint stands and no change is lost, but "
            f"the commit failed: {next(causes, _OTHER_CAUSE)}. To stop without a commit, run "
            "`memory-harness checkpoint --no-commit REASON`."
        ) from None
    how = "Added to your last commit, now" if message is None else "Committed"
    return f"{how} {made}: {display.path_list(paths, 8)}."


def _outlook(project: Project, facts: gate.Facts) -> str:
    if gate.judge(facts).kind != "refuse":
        return "A stop will now pass."
    progress = project.locations.progress().name
    reasons = [finding.words for finding in facts.findings] + [messages.VERIFY] * facts.unverified
    if facts.stale:
        reasons.append(f"{progress} does not cover {display.path_list(facts.stale)}: add --done.")
    reasons += [f"Uncommitted: {display.path_list(facts.dirty)}."] * bool(facts.dirty)
    return " ".join(["A stop would still be refused.", *reasons])
