"""Telling whose rewrite of PROGRESS.md it is, and sealing this session's as a checkpoint."""

from __future__ import annotations

from memory_harness import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.memory.progress import Progress
    from memory_harness.project import Project
    from memory_harness.scene import Scene
    from memory_harness.state.checkpoints import Latest
    from memory_harness.state.session import Session
    from memory_harness.state.work import Work

_GOAL_LENGTH = 300


def notice_rewrite(scene: Scene, *, edited: bool, commands: list[str] | None) -> bool:
    """Seal PROGRESS.md if it has changed through this session. Returns whether it did.

    `edited`: a file tool wrote it. `commands`: what shell or external tools just ran, if any did.
    """
    project, session = scene.project, scene.session
    if files.stamp(f"{project.root}/{project.progress}") == session.progress_stamp:
        return False
    from memory_harness.memory.progress import Progress
    from memory_harness.state.checkpoints import Latest

    progress, latest = Progress(project), Latest(project.store)
    ours = _is_ours(scene, progress, latest, edited, commands)
    if ours:
        if latest.digest != progress.digest or latest.session not in ("", session.id):
            seal(project, session, scene.work, progress)
        settle(scene, progress)
    else:
        take_note(session, progress)
    return ours


def take_note(session: Session, progress: Progress) -> None:
    session.found_stale &= progress.digest == session.progress_digest
    session.progress_stamp, session.progress_digest = progress.stamp, progress.digest
    session.goal = progress.goal[:_GOAL_LENGTH] or session.goal


def _is_ours(
    scene: Scene, progress: Progress, latest: Latest, edited: bool, commands: list[str] | None
) -> bool:
    from memory_harness import messages

    session = scene.session
    if progress.problem:
        scene.faults.append(progress.problem)
        if edited or commands is not None:
            scene.verdict.context.append(f"{messages.TAG} {progress.problem}")
    if progress.digest in ("", session.progress_digest):
        return False
    if latest.digest == progress.digest and latest.session not in ("", session.id) and not edited:
        if latest.time >= int(session.started):
            scene.verdict.context.append(messages.rewritten_elsewhere(progress.name))
        return False
    if progress.digest == session.sealed_digest:
        return False  # Only put back as it was.
    return edited or (commands is not None and _written_by_shell(scene, progress, commands))


def _written_by_shell(scene: Scene, progress: Progress, commands: list[str]) -> bool:
    from memory_harness.state import session as sessions

    project, work = scene.project, scene.work
    path = project.relative(progress.name) or progress.name
    base = progress.name.rpartition("/")[2].lower()
    named = any(base in c.lower() or "memory-harness checkpoint" in c for c in commands)
    repository = project.repository
    if repository is None or scene.blind:
        return named
    if path not in scene.found and work.touched.get(path, "") != work.tree.dirty.get(path):
        # Either git brought it, or git ignores the file and so cannot say.
        return named and path not in work.tree.dirty and not repository.tracked(path)
    others = [s for s in sessions.recent(project.store) if s.id != scene.session.id]
    rivals = any(other.turn_open and other.is_live() for other in others)
    return (named or not rivals) and not repository.mid_operation()


def seal(project: Project, session: Session | None, work: Work, progress: Progress) -> str:
    """Store the checkpoint. Returns its id."""
    from memory_harness.state import checkpoints, copies

    copies.keep(project)
    content = {
        "digest": progress.digest,
        "goal": progress.goal,
        "next": progress.next,
        "blockers": progress.blockers,
        "progress": project.read(progress.name),
    }
    return str(checkpoints.seal(project, session, work, content)["id"])


def settle(scene: Scene, progress: Progress) -> None:
    """The checkpoint covers all that the session has done."""
    from memory_harness.guards import drift, secrets

    session, work = scene.session, scene.work
    inherited = committed_entries(scene, scene.head_before) if progress.uncommitted else []
    work.declared = [e for e in progress.uncommitted if e in work.declared or e not in inherited]
    work.unsealed.clear()
    session.sealed_digest = progress.digest
    session.cycle.awaiting_checkpoint = session.cycle.owes_deferral_reason = False
    scene.log("checkpoint", progress.next)
    drift.show_new_goal(scene, progress.goal[:_GOAL_LENGTH])
    secrets.flag(scene, [progress.name])
    take_note(session, progress)


def committed_entries(scene: Scene, head: str) -> list[str]:
    """The `Uncommitted` entries that PROGRESS.md had in a commit."""
    from memory_harness import redact, text
    from memory_harness.errors import Fault
    from memory_harness.memory.progress import uncommitted_entries

    project = scene.project
    if not (head and project.repository):
        return []
    name = project.relative(project.progress) or project.progress
    try:
        content = text.decode(project.repository.show(head, name) or b"", name)
    except Fault:
        return []
    return uncommitted_entries(redact.redact(content))
