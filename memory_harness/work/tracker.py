"""One session's stored state, and the two things to do with it: to look, and to change it.

A look runs git and holds no lock. A change holds the lock and runs no git.
"""

from __future__ import annotations

import time

from memory_harness import preload
from memory_harness.errors import Fault
from memory_harness.session import session as sessions
from memory_harness.session.session import Session
from memory_harness.session.turn import Turn
from memory_harness.state.store import encoded
from memory_harness.system import platform
from memory_harness.work import notebook
from memory_harness.work.claims import AGENT, DOUBTFUL, HOOK_MADE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.project import Project
    from memory_harness.work.work import Work

_TRIES = 3


class Tracker:
    """With `saves` off it keeps all in memory, for when state/ cannot be written."""

    def __init__(
        self,
        project: Project,
        session: Session,
        *,
        saves: bool = True,
        wait: float = platform.LOCK_SECONDS,
    ) -> None:
        self.session = session
        """As of the last change, and only to be read. Another hook may have saved a newer one."""
        self.faults: list[str] = []
        self._project = project
        self._saves = saves
        self._wait = wait
        self._work: Work | None = None
        self._stamps = {"session": "", "work": ""}  # Of the two files, as they were last seen.
        self._saved = b""
        self._unsaved = b""
        self._lock: platform.Lock | None = None
        self._is_batching = False

    def load(self) -> bool:
        """Read the stored session, without the lock. Returns whether there is one."""
        name = sessions.session_file(self.session.id)
        # The stamp comes first, so that a save in between makes the next change read it again.
        stamp = self._project.store.stamp(name)
        session = Session.load(self._project.store, self.session.id)
        if session is None:
            return False
        self.session = session
        if not session.needs_upgrade:
            self._stamps["session"] = stamp
        return True

    def changing(self) -> _Change:
        """`with` this, the session is locked and up to date. It is saved at the end."""
        return _Change(self)

    def begin_batch(self) -> None:
        """Let the changes that follow share one lock and one write, which are a step's main cost.

        A look ends the batch. Whoever runs git in another way has to end it first.
        """
        self._is_batching = True

    def end_batch(self) -> None:
        """Save the changes so far, and unlock the session."""
        self._is_batching = False
        try:
            self._write_session()
        finally:
            self._unsaved = b""
            if self._lock:
                self._lock.lift()
                self._lock = None

    def changing_work(self) -> _ChangeOfWork:
        """The same for the session and its work, which has to have been looked at."""
        return _ChangeOfWork(self)

    def look(self) -> Work:
        """The session's work, up to date and saved. Only the first call runs git."""
        return self._work or self.look_again()

    def look_again(self) -> Work:
        self.end_batch()
        store = self._project.store
        session_id = self.session.id
        repository = self._project.repository
        for _ in range(_TRIES):
            with self.changing() as session:
                began_with = self._inputs()
                turn = Turn().restore(session.turn.stored())
            began = time.time()
            head_stamp = repository.head_stamp() if repository else ""
            work, watched = _examine(self._project, session_id, turn, self.faults)
            self._work = work
            with self.changing() as session:
                # A note that was made during the look may be of a change that git had shown.
                if self._inputs() == began_with:
                    blind = bool(work.git_failed)
                    unsettled = bool(work.unsettled)
                    session.turn.examined(began, head_stamp, blind=blind, unsettled=unsettled)
                    session.turn.watch(watched, work.claimed(DOUBTFUL, HOOK_MADE))
                    if self._saves and work.notes_read > notebook.MAX_BYTES:
                        store.remove(notebook.name_of(session_id))
                        work.notes_taken(0)
                    self._save_work(work)
                    break
        if self._saves:
            _vouch_for_memory(self._project, work)
        if work.git_failed and work.git_failed not in self.faults:
            self.faults.append(work.git_failed)
        return work

    def _inputs(self) -> list[str]:
        session = self.session
        names = (sessions.work_file(session.id), notebook.name_of(session.id))
        return [*map(self._project.store.stamp, names), *session.turn.editing]

    def _begin_change(self) -> Session:
        if self._lock or not self._saves:
            return self.session
        self._lock = sessions.lock(self._project.store, self.session.id, self._wait)
        try:
            return self._read_session()
        except BaseException:
            self.end_batch()
            raise

    def _end_change(self, *, succeeded: bool) -> None:
        """A change that failed half-way is not saved. Earlier ones of its batch are."""
        try:
            if succeeded and self._saves:
                self._unsaved = encoded(self.session.stored())
        finally:
            if not (succeeded and self._is_batching):
                self.end_batch()

    def _read_session(self) -> Session:
        store = self._project.store
        name = sessions.session_file(self.session.id)
        if store.stamp(name) != self._stamps["session"]:
            self._saved = b""
            if session := Session.load(store, self.session.id):
                self.session = session
                if session.needs_upgrade:
                    from memory_harness.state.upgrade import old_work

                    old_work.catch_up(self._project, session)
        return self.session

    def _write_session(self) -> None:
        if self._unsaved and self._unsaved != self._saved:
            store = self._project.store
            name = sessions.session_file(self.session.id)
            store.write_bytes(name, self._unsaved)
            self._saved = self._unsaved
            self._stamps["session"] = store.stamp(name)

    def _read_work(self) -> Work:
        from memory_harness.work.work import Work

        store = self._project.store
        session_id = self.session.id
        assert self._work, "the tree has to be looked at before the lock is taken"
        if self._saves and store.stamp(sessions.work_file(session_id)) != self._stamps["work"]:
            self._work = Work.load(store, session_id)
        return self._work

    def _save_work(self, work: Work) -> None:
        self.session.coverage.work_seen(stale=bool(work.stale))
        if self._saves:
            store = self._project.store
            work.save(store, self.session.id)
            self._stamps["work"] = store.stamp(sessions.work_file(self.session.id))


class _Change:
    """`contextlib` would cost every step an import."""

    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker

    def __enter__(self) -> Session:
        return self._tracker._begin_change()

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        self._tracker._end_change(succeeded=error is None)


class _ChangeOfWork:
    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self._change = _Change(tracker)

    def __enter__(self) -> tuple[Session, Work]:
        session = self._change.__enter__()
        try:
            self._work = self._tracker._read_work()
        except BaseException:
            self._tracker.end_batch()
            raise
        return session, self._work

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        try:
            if error is None:
                self._tracker._save_work(self._work)
        finally:
            self._change.__exit__(kind, error, trace)


def peek(project: Project, session: Session | None) -> Work:
    """The work as a look would find it now. Nothing is saved."""
    if session is None:
        return _examine(project, "", Turn(), [])[0]
    return _examine(project, session.id, session.turn, [])[0]


def _examine(
    project: Project, session_id: str, turn: Turn, faults: list[str]
) -> tuple[Work, dict[str, str]]:
    """The work, and the marks to watch it by."""
    preload.group("look", "work.look")
    from memory_harness.messages import fault_messages
    from memory_harness.work.look import Look
    from memory_harness.work.work import Work

    store = project.store
    work = Work.load(store, session_id) if session_id else Work()
    is_lost = turn.examined_at and not (work.tree.time or work.edits_read or turn.blind)
    if is_lost and project.repository and fault_messages.WORK_LOST not in faults:
        faults.append(fault_messages.WORK_LOST)
    trouble = ""
    if project.repository:
        notes, position = notebook.read(store, session_id, work.notes_read)
        look = Look(project, session_id, turn, work)
        try:
            look.take([] if is_lost else notes)
            work.notes_taken(position)
            return work, look.watched()
        except Fault as fault:
            trouble = f"{fault} Until then only file-tool edits count as work."
    notes, position = notebook.read(store, session_id, work.edits_read)
    edits = [*turn.editing, *(path for note in notes for path in note.edited)]
    work.take_edits(edits, project.locations.work_among(edits), position, trouble)
    if not project.repository:
        work.notes_taken(position)
    return work, turn.watched if trouble else {}


def _vouch_for_memory(project: Project, work: Work) -> None:
    """So that another session's commands can go on from an edit of this one's."""
    from memory_harness.project import written
    from memory_harness.project.locations import state_folder
    from memory_harness.work.look import content_of

    edited = {path for path in work.found if work.claim(path) == AGENT}
    for path in project.locations.memory_among(edited).difference(work.machine_written):
        if (content := content_of(project, path)) is not None:
            written.record(state_folder(project.root), f"{project.root}/{path}", None, content)
