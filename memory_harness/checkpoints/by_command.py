"""Updating and sealing the progress file at someone's command."""

from __future__ import annotations

import contextlib
from typing import NamedTuple

from memory_harness.checkpoints import goal_origin, records, rewrite, sealing
from memory_harness.checkpoints.places import keeping
from memory_harness.checkpoints.records import LatestCheckpoint
from memory_harness.checkpoints.rewrite import Changes, Rewrite
from memory_harness.errors import Fault
from memory_harness.events import Reply
from memory_harness.memory import copies
from memory_harness.memory.markdown import given
from memory_harness.memory.progress.edit import HEADINGS
from memory_harness.memory.progress.summary import Progress
from memory_harness.messages import checkpoint_messages
from memory_harness.project import written
from memory_harness.project.file import File, Inheriting
from memory_harness.project.project import Project
from memory_harness.session import log, lookup
from memory_harness.session.session import Session
from memory_harness.system import processes
from memory_harness.text import decoding, display, redact
from memory_harness.work import unreported
from memory_harness.work.tracker import Tracker, peek

_WAIT_SECONDS = 60
_MOST_REASON = 200


class Outcome(NamedTuple):
    sealed: str | None  # The checkpoint's id, or None if it has nothing new.
    remarks: list[str]  # On goals that ended or moved, and on hand-written lines that are gone.


def checkpoint(project: Project, given_changes: Changes) -> Outcome:
    """Write the changes into the progress file, and seal it."""
    changes = _checked(given_changes)
    file = project.locations.progress()
    caller = lookup.calling(project.store)
    with project.store.lock("progress", _WAIT_SECONDS):
        before = file.read(masked=False)
        if conflict := decoding.conflict(before, file.name):
            raise Fault(conflict)
        earlier = _before_hand_edits(project, file)
        planned = rewrite.of(project, before, changes, caller)
        _vouch_if_nothing_typed_is_left(project, file, earlier, changes, caller)
        if planned.at_the_finish:
            _seal_what_was_done(project, file, caller, before, planned.at_the_finish)
        is_edited = planned.content != (planned.at_the_finish or before)
        if is_edited:
            copies.keep(project)  # What is replaced may be in no commit and no checkpoint.
        with keeping.lock(project):
            if is_edited:
                file.write(planned.content)
                project.store.write(rewrite.ADDED, {"items": planned.added})
            keeping.save(project, planned.board)
        vouched = changes.finished or bool(changes.of("done"))
        sealed = _seal(project, edited=is_edited, vouched=vouched)
        _note_goal(project, caller, planned, changes)
        typed = _replaced_by_hand(file, earlier, before, planned) if earlier else []
        return Outcome(sealed, planned.remarks + typed)


def _checked(changes: Changes) -> Changes:
    sections = {
        role: [
            given.checked(value, checkpoint_messages.text_for(HEADINGS[role])) for value in values
        ]
        for role, values in changes.sections.items()
    }
    return changes._replace(sections=sections)


def _seal_what_was_done(
    project: Project, file: File, caller: Session | None, before: str, content: str
) -> None:
    """Finishing clears the done items, so `recall` needs a checkpoint that still has them."""
    if content != before:
        copies.keep(project)
        file.write(content)
    progress = Progress(project)
    if progress.digest not in ("", LatestCheckpoint(project.store).digest):
        records.seal(project, caller, peek(project, caller), progress)


def _note_goal(
    project: Project, caller: Session | None, planned: Rewrite, changes: Changes
) -> None:
    move = planned.move
    tree = LatestCheckpoint(project.store).tree
    if project.repository and move.finished and move.old.goal:
        goal_origin.note_finished(project, move.old.goal)
    if project.repository and move.new.goal:
        if changes.of("next"):
            goal_origin.note_new_step(project, move.new.goal)
        is_given = bool(changes.of("goal"))
        branch = project.repository.branch()
        goal_origin.note(project, move.new.goal, branch, tree.head, is_written_now=is_given)
    if caller and move.by and (move.finished or planned.board.layout.aside):
        with Tracker(project, caller).changing() as session:
            session.coverage.own_goal_moved("" if move.finished else move.old.goal, move.new.goal)


def _before_hand_edits(project: Project, file: File) -> list[str]:
    """The file's text at the last checkpoint and commit, if someone may have typed in it since.

    This matters only when an agent runs the command.
    """
    if isinstance(file, Inheriting) or not lookup.calling(project.store):
        return []
    steps = written.Steps(project.store.read_bytes(written.NAME) or b"")
    if steps.end_in(file.path, written.substance(file.read_bytes() or b"")):
        return []
    texts = []
    if names := records.listing(project.store):
        texts.append(str(project.store.read(f"checkpoints/{names[-1]}").get("progress")))
    if project.repository and file.in_tree:
        with contextlib.suppress(Fault):  # The look that follows reports a git that fails.
            committed = project.repository.checked_out("HEAD", file.in_tree)
            texts.append(decoding.decode(committed or b"", file.name))
    return list(filter(None, texts))


def _vouch_if_nothing_typed_is_left(
    project: Project, file: File, earlier: list[str], changes: Changes, caller: Session | None
) -> None:
    """Record what the command makes of the earlier texts. The file may come out just the same."""
    for text in earlier:
        with contextlib.suppress(Fault):
            result = rewrite.of(project, text, changes, caller).content
            written.record(file.scratch, file.path, text.encode(), result.encode())


def _replaced_by_hand(file: File, earlier: list[str], before: str, planned: Rewrite) -> list[str]:
    """An agent may not have seen the lines that were typed since the last checkpoint or commit."""
    kept = set(planned.content.split("\n"))
    set_aside = (text for place in planned.board.layout.aside for text in place)
    known = "\n".join([*earlier, *set_aside])
    gone = [line.strip() for line in before.split("\n") if line not in kept]
    typed = [redact.redact(line) for line in gone if line not in known]
    typed = [line for line in typed if line not in known]  # A checkpoint's text is masked.
    if not typed:
        return []
    return [checkpoint_messages.replaced_typed_lines(file.name, typed)]


def ban_commits(project: Project, reason: str) -> bool:
    """Ban commits in the caller's session, or else in every open one. False if there is none."""
    caller = lookup.calling(project.store)
    chosen = [caller] if caller else [s for s in lookup.recent(project.store) if s.is_live()]
    for other in chosen:
        tracker = tracker_in_command(project, other) if caller else Tracker(project, other)
        tracker.look()
        with tracker.changing_work() as (session, work):
            session.conversation.ban_commits(display.clip(reason, _MOST_REASON))
            work.keep_back()
        log.append_rows(project.store, session, "command", [("no commit", reason)])
    return bool(chosen)


def _seal(project: Project, *, edited: bool, vouched: bool) -> str | None:
    progress = Progress(project)
    if not progress.digest:
        raise Fault(progress.problem or checkpoint_messages.nothing_to_seal(progress.name))
    before = LatestCheckpoint(project.store)
    caller = lookup.calling(project.store)
    means: sealing.Means = "edit" if edited else "named"
    if caller and not _seal_for(project, caller, means, vouched):
        return None
    if LatestCheckpoint(project.store).digest != progress.digest:
        records.seal(project, None, peek(project, None), progress)
        if not caller:
            _cover_waiting_sessions(project, progress)
    latest = LatestCheckpoint(project.store).id
    return latest if latest != before.id else None


def tracker_in_command(project: Project, caller: Session) -> Tracker:
    """A tracker for the session whose agent is running this command."""
    tracker = Tracker(project, caller)
    # The time counts from the start of the shell line and not from the last hook, because the
    # user may have edited files at the permission prompt.
    line_began = processes.line_began(caller.pid)
    with tracker.changing() as session:
        unreported.note_own_command(project, session, line_began)
    return tracker


def _seal_for(project: Project, caller: Session, means: sealing.Means, vouched: bool) -> bool:
    """Returns whether the file now covers the session's work.

    `vouched`: the agent named what it has done. On a second try, the file says so already.
    """
    tracker = tracker_in_command(project, caller)
    reply = Reply()
    was_sealed = sealing.seal_if_rewritten(project, tracker, means, reply)
    if vouched and not was_sealed:
        sealing.mark_covered(project, tracker, Progress(project))
    log.append_rows(project.store, tracker.session, "command", reply.rows)
    return not tracker.look().stale


def _cover_waiting_sessions(project: Project, progress: Progress) -> None:
    """A checkpoint sealed by hand is the user's word, for every session that is waiting on them."""
    unended = [session for session in lookup.recent(project.store) if not session.ended]
    for other in unended:
        waiting = not other.turn.open or len(unended) == 1
        if waiting and other.coverage.sealed_digest != progress.digest:
            sealing.mark_covered(project, Tracker(project, other), progress)
            log.append_rows(project.store, other, "command", [("checkpoint", progress.next)])
