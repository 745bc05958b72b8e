"""Updating and sealing the progress file at someone's command."""

from __future__ import annotations

import contextlib

from memory_harness.checkpoints import records, sealing
from memory_harness.checkpoints.records import LatestCheckpoint
from memory_harness.errors import Fault
from memory_harness.events import Reply
from memory_harness.memory import copies, progress_edit
from memory_harness.memory.progress import Progress
from memory_harness.session import log
from memory_harness.session import session as sessions
from memory_harness.session.session import Session
from memory_harness.text import decoding, redact
from memory_harness.work.tracker import Tracker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memory_harness.project.project import Project


_WAIT_SECONDS = 60


def checkpoint(project: Project, changes: dict[str, list[str]]) -> str | None:
    """`changes` is by section. Returns the checkpoint's id, or None if it has nothing new."""
    if not all(value.strip() for values in changes.values() for value in values):
        raise Fault("An option was given with no text. Give it some, or leave it out.")
    file = project.locations.progress()
    with project.store.lock("progress", _WAIT_SECONDS):
        before = content = file.read(masked=False)
        if conflict := decoding.conflict(before, file.name):
            raise Fault(conflict)
        for role, values in changes.items():
            if values:
                content = progress_edit.update(content, role, [redact.redact(v) for v in values])
        if content != before:
            copies.keep(project)  # What is replaced may be in no commit and no checkpoint.
            file.write(content)
        return _seal(project, edited=content != before)


def _seal(project: Project, *, edited: bool) -> str | None:
    progress = Progress(project)
    if not progress.digest:
        raise Fault(
            progress.problem
            or f"{progress.name} says nothing yet. Write it, or pass --goal and --next."
        )
    before, caller = LatestCheckpoint(project.store), sessions.calling(project.store)
    if caller and not _seal_for(project, caller.id, "edit" if edited else "named"):
        return None
    if LatestCheckpoint(project.store).digest != progress.digest:
        records.seal(project, None, Tracker(project, None).refresh(), progress)
        if not caller:
            _cover_waiting_sessions(project, progress)
    latest = LatestCheckpoint(project.store).id
    return latest if latest != before.id else None


@contextlib.contextmanager
def _changing(project: Project, session_id: str) -> Iterator[tuple[Session, Tracker, Reply]]:
    with sessions.lock(project.store, session_id):
        session = Session.load(project.store, session_id)
        if session is None:
            raise Fault("The session's state was removed just now. Run the command again.")
        tracker, reply = Tracker(project, session), Reply()
        yield session, tracker, reply
        log.append_rows(project.store, session, "command", reply.rows)
        tracker.save()


def _seal_for(project: Project, session_id: str, means: sealing.Means) -> bool:
    """Returns whether the file now covers the session's work."""
    with _changing(project, session_id) as (session, tracker, reply):
        # The rest of the agent's command line is not known yet, and may have popped a stash.
        session.turn.stepped([], shell=True, revisions=["stash"])
        sealing.seal_if_rewritten(project, session, tracker, means, reply)
        return not tracker.refresh().stale


def _cover_waiting_sessions(project: Project, progress: Progress) -> None:
    """A checkpoint sealed by hand is the user's word, for every session that is waiting on them."""
    unended = [session for session in sessions.recent(project.store) if not session.ended]
    for other in unended:
        waiting = not other.turn.open or len(unended) == 1
        if waiting and other.coverage.sealed_digest != progress.digest:
            with _changing(project, other.id) as (session, tracker, reply):
                sealing.mark_covered(project, session, tracker.refresh(), progress)
                reply.log("checkpoint", progress.next)
