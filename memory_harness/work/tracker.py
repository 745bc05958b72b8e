"""One look at the tree for each run, made only if something needs it."""

from __future__ import annotations

import time

from memory_harness.session.turn import Turn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session
    from memory_harness.work.work import Work


class Tracker:
    """A function that takes this may run git. One that takes the `Work` has no need to."""

    def __init__(self, project: Project, session: Session | None) -> None:
        self._project = project
        self._session = session
        self._work: Work | None = None

    def refresh(self) -> Work:
        """The session's work, up to date. The first call runs `git status`, and uses up the notes
        that steps have left on the turn."""
        if self._work is None:
            from memory_harness.work.work import Work

            session = self._session
            session_id, turn = (session.id, session.turn) if session else ("", Turn())
            self._work = Work.load(self._project.store, session_id) if session else Work()
            self._work.examine(self._project, session_id, turn)
            turn.examined(time.time())
        return self._work

    @property
    def faults(self) -> list[str]:
        return [self._work.git_failed] if self._work and self._work.git_failed else []

    def save(self) -> None:
        """Store the session, with its work if that was looked at."""
        session, store = self._session, self._project.store
        if session and self._work:
            session.coverage.work_seen(stale=bool(self._work.stale))
            self._work.save(store, session.id)
        if session:
            session.save(store)
