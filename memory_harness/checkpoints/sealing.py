"""Telling whose rewrite of PROGRESS.md it is, and sealing this session's as a checkpoint."""

from __future__ import annotations

from typing import Literal

from memory_harness.checkpoints import records, uncommitted
from memory_harness.checkpoints.records import LatestCheckpoint
from memory_harness.events import Reply
from memory_harness.memory import amendments
from memory_harness.memory.progress.summary import Progress
from memory_harness.messages import checkpoint_messages, goal_messages
from memory_harness.project.file import File, Inheriting
from memory_harness.project.project import Project
from memory_harness.session import lookup
from memory_harness.session.notes import Coverage
from memory_harness.session.session import Session
from memory_harness.system import files
from memory_harness.work.tracker import Tracker
from memory_harness.work.tree import Tree

# How the session may have written the file: with a file tool, with a command that named it,
# with some other command, or not at all.
Means = Literal["edit", "named", "shell", ""]


def means_of(file: File, edits: list[str], commands: list[str]) -> Means:
    names = (file.name.rpartition("/")[2].lower(), "memory-harness checkpoint", "harness handoff")
    if file.is_among(edits):
        return "edit"
    if any(name in command.lower() for command in commands for name in names):
        return "named"
    return "shell" if commands else ""


def seal_if_rewritten(project: Project, tracker: Tracker, means: Means, reply: Reply) -> bool:
    """Seal PROGRESS.md if it has changed through this session. Returns whether it did."""
    session = tracker.session
    if project.locations.progress().stamp() == session.coverage.progress_stamp:
        return False
    progress = Progress(project)
    latest = LatestCheckpoint(project.store)
    if progress.problem:
        reply.fault(progress.problem)
        if means:
            reply.tell_model(checkpoint_messages.unusable_progress(progress.problem))
    is_same = amendments.is_same_account(
        project.store, session.coverage.progress_digest, progress.digest
    )
    is_new = bool(progress.digest) and not is_same
    sealed_by_another = latest.digest == progress.digest and latest.session not in ("", session.id)
    if is_new and sealed_by_another and means != "edit":
        if latest.time >= int(session.started):
            reply.tell_model(checkpoint_messages.rewritten_elsewhere(progress.name))
        is_new = False
    put_back = progress.digest == session.coverage.sealed_digest
    if not is_new or put_back or not _is_ours(project, tracker, progress.file, means):
        is_ours = means == "edit" and not is_same  # It may have put back an earlier text.
        _follow_places(project, session, progress, reply, by_it=is_ours)
        with tracker.changing() as session:
            record_seen(session.coverage, progress)
        return False
    work = tracker.look()
    _follow_places(project, session, progress, reply, by_it=True, tree=work.tree)
    if sealed_by_another or latest.digest != progress.digest:
        records.seal(project, session, work, progress)
    mark_covered(project, tracker, progress, rewritten=True)
    reply.log("checkpoint", progress.next)
    return True


def _follow_places(
    project: Project,
    session: Session,
    progress: Progress,
    reply: Reply,
    *,
    by_it: bool,
    tree: Tree | None = None,
) -> None:
    # Most prompts find the file as it was, and need none of this.
    from memory_harness.checkpoints import goal_origin
    from memory_harness.checkpoints.places import keeping

    if progress.problem:
        return
    change = keeping.file_changed(project, progress, session, by_it=by_it)
    for place in change.erased:
        reply.tell_model(goal_messages.erased(*place, session.command))
    if tree:
        goal_origin.note(project, change.goal, tree.branch, tree.head, is_written_now=change.is_new)


def _is_ours(project: Project, tracker: Tracker, file: File, means: Means) -> bool:
    """Whether this session rewrote the file, and not git, the user or another session."""
    session = tracker.session
    if means == "edit":
        return True
    if not means or isinstance(file, Inheriting):
        return False
    switched = session.conversation.branch != project.locations.branch().folder
    if switched and files.changed_at(file.path) < session.busy_since():
        return False
    work = tracker.look()
    repository = project.repository
    named = means == "named"
    path = file.in_tree
    if repository is None or work.git_failed or path is None:
        return named
    is_as_we_left_it = work.touched.get(path, "") == work.tree.dirty.get(path)
    if path not in work.found and not is_as_we_left_it:
        # Either git brought it, or git ignores the file and so cannot say.
        return named and path not in work.tree.dirty and not repository.tracked(path)
    others = [other for other in lookup.recent(project.store) if other.id != session.id]
    rivals = any(other.turn.open and other.is_live() for other in others)
    return (named or not rivals) and not work.tree.merging


def record_seen(coverage: Coverage, progress: Progress) -> None:
    coverage.record_seen(progress.stamp, progress.digest, progress.goal, finished=progress.finished)


def mark_covered(
    project: Project, tracker: Tracker, progress: Progress, *, rewritten: bool = False
) -> None:
    """Note that the checkpoint covers all that the session has done."""
    work = tracker.look()
    declared = uncommitted.declared(project, work, progress, work.head_before)
    with tracker.changing_work() as (session, work):
        if rewritten:
            session.coverage.rewritten_by_agent()
        work.mark_covered(declared)
        session.coverage.covered_by(progress.digest)
        session.conversation.cycle.checkpointed()
        session.turn.checkpointed()
        record_seen(session.coverage, progress)
