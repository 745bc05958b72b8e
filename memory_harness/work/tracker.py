"""One look at the tree for each run, made only if something needs it."""

from __future__ import annotations

import time

from memory_harness import messages
from memory_harness.project.store import encoded
from memory_harness.session import session as sessions
from memory_harness.session.turn import Turn
from memory_harness.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memory_harness.project.project import Project
    from memory_harness.session.session import Session
    from memory_harness.work.work import Work

_TRIES = 3


class Tracker:
    """A function that takes this may run git. One that takes the `Work` has no need to."""

    def __init__(self, project: Project, session: Session | None) -> None:
        self._project = project
        self._session = session
        self._work: Work | None = None
        self._saved: dict[str, str] = {}  # A digest of each file as this last wrote it.
        self._lost = False

    def refresh(self) -> Work:
        """The session's work, up to date. The first call runs `git status`, and uses up the notes
        that steps have left on the turn."""
        if self._work is None:
            from memory_harness.work.work import Work

            session, store = self._session, self._project.store
            session_id, turn = (session.id, session.turn) if session else ("", Turn())
            name = sessions.work_file(session_id)
            for _ in range(_TRIES):
                read, noted = store.stamp(name), turn.noted
                stored = store.read(name) if session else {}
                self._lost = bool(turn.examined_at and not stored)
                work = Work().restore(stored)
                del stored  # It may be large, and the look replaces most of it.
                work.examine(self._project, session_id, turn)
                # Another hook's look may have used up notes that this one began without, and
                # a note made during the look may be of a change that came after it.
                if (store.stamp(name), turn.noted) == (read, noted):
                    break
            else:
                work = work if store.stamp(name) == read else Work.load(store, session_id)
            turn.examined(time.time(), notes_used=turn.noted == noted, blind=bool(work.git_failed))
            self._work = work
        return self._work

    @property
    def faults(self) -> list[str]:
        failed = [self._work.git_failed] if self._work and self._work.git_failed else []
        return failed + [messages.WORK_LOST] * self._lost

    def save(self) -> None:
        """Store the session, with its work if that was looked at."""
        session = self._session
        if session and self._work:
            session.coverage.work_seen(stale=bool(self._work.stale))
            self._write(sessions.work_file(session.id), self._work.stored())
        if session:
            self._write(sessions.session_file(session.id), session.whole())

    def _write(self, name: str, value: dict[str, Any]) -> None:
        """Only what has changed, as a write makes other hooks read it back."""
        data = encoded(value)
        if self._saved.get(name) != (digest := files.digest(data)):
            self._project.store.write_bytes(name, data)
            self._saved[name] = digest

    def reload(self) -> None:
        """Take on what another hook has saved."""
        if session := self._session:
            read = self._project.store.read
            session.become(read(sessions.session_file(session.id)))
            if self._work:
                self._work.restore(read(sessions.work_file(session.id)))
            self._saved = {}
