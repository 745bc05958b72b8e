"""A session under its lock, which is let go whenever git is waited for."""

from __future__ import annotations

from memory_harness.errors import Fault
from memory_harness.session import session as sessions
from memory_harness.system import git, platform

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.store import Store
    from memory_harness.work.tracker import Tracker


class Hold:
    """All is saved before the lock is let go, and what others save meanwhile is read back.

    So a hook that is killed in git loses no note, and none overwrites another's.
    """

    def __init__(self, store: Store, session_id: str, wait: float = platform.LOCK_SECONDS) -> None:
        self._store, self._id = store, session_id
        self._lock: platform.Lock | None = sessions.lock(store, session_id, wait)
        self._tracker: Tracker | None = None
        self._left = ""

    def __enter__(self) -> Hold:
        git.holders.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        git.holders.remove(self)
        self._let_go()

    def keep(self, tracker: Tracker) -> None:
        self._tracker = tracker

    def save(self) -> None:
        self.come_back()
        if self._tracker:
            self._tracker.save()

    def stand_aside(self) -> None:
        try:
            self.save()
        except Fault:
            return  # Without the lock, what is unsaved would be lost. The last save tells why.
        self._left = self._stamp()
        self._let_go()

    def come_back(self) -> None:
        if self._lock is None:
            self._lock = sessions.lock(self._store, self._id)
            if self._tracker and self._stamp() != self._left:
                self._tracker.reload()

    def _stamp(self) -> str:
        names = (sessions.session_file(self._id), sessions.work_file(self._id))
        return " ".join(map(self._store.stamp, names))

    def _let_go(self) -> None:
        lock, self._lock = self._lock, None
        if lock:
            lock.lift()
