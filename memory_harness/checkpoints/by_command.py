"""Updating and sealing the progress file at someone's command."""

from __future__ import annotations

import contextlib
import time

from memory_harness.checkpoints import records, sealing
from memory_harness.checkpoints.records import LatestCheckpoint
from memory_harness.errors import Fault
from memory_harness.events import Reply
from memory_harness.memory import copies, progress_edit
from memory_harness.memory.progress import Progress
from memory_harness.session import log
from memory_harness.session import session as sessions
from memory_harness.session.session import Session
from memory_harness.system import platform
from memory_harness.text import decoding, display, redact
from memory_harness.work.hold import Hold
from memory_harness.work.tracker import Tracker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memory_harness.project.project import Project


KEPT_DONE = 10
_REMEMBERED = 200
_ADDED = "done.json"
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
        masked = {role: [redact.redact(v) for v in values] for role, values in changes.items()}
        for role, values in masked.items():
            content = progress_edit.update(content, role, values) if values else content
        content, added = _with_newest_done(project, before, content, masked.get("done", []))
        if content != before:
            copies.keep(project)  # What is replaced may be in no commit and no checkpoint.
            file.write(content)
            project.store.write(_ADDED, {"items": added})
        return _seal(project, edited=content != before, vouched=bool(masked.get("done")))


def _with_newest_done(
    project: Project, before: str, content: str, done: list[str]
) -> tuple[str, list[str]]:
    """Less the older of the items that `--done` added. Each was sealed then, so `recall` has it."""
    stored = project.store.read(_ADDED).get("items")
    earlier = [item for item in stored if isinstance(item, str)] if isinstance(stored, list) else []
    new = [item for item in map(progress_edit.as_item, done) if f"\n{item}\n" not in f"{before}\n"]
    elsewhere = [item for item in earlier if f"\n{item}\n" not in before]  # On other branches.
    earlier = [item for item in earlier if item not in elsewhere]
    excess = max(len(earlier) + len(new) - KEPT_DONE, 0) if new else 0
    for item in earlier[:excess]:
        content = progress_edit.without(content, item)
    return content, (elsewhere + earlier[excess:] + new)[-_REMEMBERED:]


def hold_commits(project: Project, reason: str) -> bool:
    """For the caller's session, or else every open one. Returns whether there was one."""
    caller = sessions.calling(project.store)
    chosen = [caller] if caller else [s for s in sessions.recent(project.store) if s.is_live()]
    for other in chosen:
        with changing(project, other.id) as (session, _, reply):
            session.conversation.hold_commits(display.clip(reason, 200))
            reply.log("no commit", reason)
    return bool(chosen)


def _seal(project: Project, *, edited: bool, vouched: bool) -> str | None:
    progress = Progress(project)
    if not progress.digest:
        raise Fault(
            progress.problem
            or f"{progress.name} says nothing yet. Write it, or pass --goal and --next."
        )
    before, caller = LatestCheckpoint(project.store), sessions.calling(project.store)
    if caller and not _seal_for(project, caller.id, "edit" if edited else "named", vouched):
        return None
    if LatestCheckpoint(project.store).digest != progress.digest:
        records.seal(project, None, Tracker(project, None).refresh(), progress)
        if not caller:
            _cover_waiting_sessions(project, progress)
    latest = LatestCheckpoint(project.store).id
    return latest if latest != before.id else None


@contextlib.contextmanager
def changing(project: Project, session_id: str) -> Iterator[tuple[Session, Tracker, Reply]]:
    with Hold(project.store, session_id) as hold:
        session = Session.load(project.store, session_id)
        if session is None:
            raise Fault("The session's state was removed just now. Run the command again.")
        tracker, reply = Tracker(project, session), Reply()
        hold.keep(tracker)
        yield session, tracker, reply
        log.append_rows(project.store, session, "command", reply.rows)
        hold.save()


def _seal_for(project: Project, session_id: str, means: sealing.Means, vouched: bool) -> bool:
    """Returns whether the file now covers the session's work.

    `vouched`: the agent named what it has done. On a second try, the file says so already.
    """
    with changing(project, session_id) as (session, tracker, reply):
        # Not from the last hook on: the user may have edited files at the permission prompt.
        began = max(session.busy_since(), platform.line_began(session.pid))
        session.turn.command_began(began, time.time())
        if not sealing.seal_if_rewritten(project, session, tracker, means, reply) and vouched:
            sealing.mark_covered(project, session, tracker.refresh(), Progress(project))
        return not tracker.refresh().stale


def _cover_waiting_sessions(project: Project, progress: Progress) -> None:
    """A checkpoint sealed by hand is the user's word, for every session that is waiting on them."""
    unended = [session for session in sessions.recent(project.store) if not session.ended]
    for other in unended:
        waiting = not other.turn.open or len(unended) == 1
        if waiting and other.coverage.sealed_digest != progress.digest:
            with changing(project, other.id) as (session, tracker, reply):
                sealing.mark_covered(project, session, tracker.refresh(), progress)
                reply.log("checkpoint", progress.next)
