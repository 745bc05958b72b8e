"""One session's counters. Every step reads and writes this, so it stays small."""

from __future__ import annotations

import os
import time

from memory_harness import hosts
from memory_harness.errors import Fault
from memory_harness.project.record import Record
from memory_harness.session.conversation import Conversation
from memory_harness.session.notes import Coverage, GuardNotes
from memory_harness.session.turn import Turn
from memory_harness.system import files, platform

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memory_harness.events import Event
    from memory_harness.project.config_schema import Config
    from memory_harness.project.store import Store

MOST_RECENT = 20
_BIN = f"~/{platform.DATA_UNDER_HOME}/bin/"
_CARRY_MODE = ("prompt", "pre-tool", "step", "stop")


def safe_id(session_id: str) -> str:
    """The id, fit to be a file name."""
    plain = session_id.replace("-", "").replace("_", "")
    usable = plain.isascii() and plain.isalnum() and len(session_id) <= 80
    return session_id if usable else files.digest(session_id)


def session_file(session_id: str) -> str:
    return f"sessions/{session_id}.json"


def work_file(session_id: str) -> str:
    return f"sessions/{session_id}.work.json"


class Session(Record):
    """One session in one checkout. Its parts are stored beside its own fields, in one write."""

    STORED_AS = dict.fromkeys(("conversation", "turn", "coverage", "guard_notes"))

    def __init__(self, session_id: str) -> None:
        self.id = session_id
        self.host = ""
        self.pid = 0
        self.started = time.time()
        self.seen = self.started
        self.stepped_at = self.started  # The main agent's last event but the gate before an edit.
        self.folder = ""  # Where its shell was at that event.
        self.ended = ""
        self.last_event = ""
        self.lacks_command = False  # The agent's PATH does not have `memory-harness`.
        self.capped = False  # The run fails past a number of requests, so nothing may ask for one.
        self.held_notices: list[str] = []
        self.conversation = Conversation()
        self.turn = Turn()
        self.coverage = Coverage()
        self.guard_notes = GuardNotes()

    @property
    def may_be_stale(self) -> bool:
        """As far as is known without git."""
        return self.coverage.stale or self.turn.unexamined

    @property
    def command(self) -> str:
        """How its agent has to spell our command."""
        return _BIN * self.lacks_command + "memory-harness"

    def keeps_words(self, config: Config) -> bool:
        """Whether any text of its conversation may be stored."""
        return config.bundle.requests and not self.conversation.journal.unsaved

    def _parts(self) -> list[Record]:
        return [self, self.conversation, self.turn, self.coverage, self.guard_notes]

    @staticmethod
    def load(store: Store, session_id: str) -> Session | None:
        stored = store.read(session_file(session_id))
        return Session.from_stored(session_id, stored) if stored else None

    @staticmethod
    def from_stored(session_id: str, stored: dict[str, Any]) -> Session:
        session = Session(session_id)
        for part in session._parts():
            part.restore(stored | {"id": session_id})
        return session

    def whole(self) -> dict[str, Any]:
        return {key: value for part in self._parts() for key, value in part.stored().items()}

    def save(self, store: Store) -> None:
        store.write(session_file(self.id), self.whole())

    def heard_from(self, event: Event) -> None:
        self.host = event.host.name
        self.pid = event.pid
        self.ended = ""
        if event.kind in _CARRY_MODE and not event.subagent and event.planning is not None:
            self.turn.mode_seen(planning=event.planning)

    def handled(self, event: Event) -> None:
        self.seen = time.time()
        if not event.subagent:
            self.last_event = event.kind
            self.folder = event.cwd
            self.stepped_at = self.stepped_at if event.kind == "pre-tool" else self.seen

    def busy_since(self) -> float:
        """The earliest that a command of the main agent's present step can have begun."""
        return min(self.stepped_at, self.seen)

    def came_from(self, elsewhere: Session) -> None:
        """Work belongs to a checkout, but the context belongs to the agent and travels with it."""
        self.conversation = elsewhere.conversation
        self.turn.continued_from(elsewhere.turn)

    def cap_seen(self, *, capped: bool) -> None:
        self.capped = capped

    def command_found(self, *, on_path: bool) -> None:
        self.lacks_command = not on_path

    def bundle_given(self, parts: dict[str, str], branch: str, *, found_stale: bool) -> None:
        self.conversation.bundle_given(parts, branch)
        self.coverage.others_work_seen(stale=found_stale)

    def postpone_notice(self, notice: str) -> None:
        """For the next event at which the host shows the user anything."""
        self.held_notices.append(notice)

    def release_notices(self) -> list[str]:
        held = self.held_notices
        self.held_notices = []
        return held

    def end(self, how: str) -> None:
        self.ended = self.ended or how

    def handed_over(self) -> None:
        """The session that a `/clear` began has taken on this one's work."""
        self.ended = "continued"
        self.coverage.work_seen(stale=False)

    def is_live(self) -> bool:
        return not self.ended and self.may_return()

    def may_return(self) -> bool:
        """Whether its client still runs it, here or in another worktree."""
        going = self.ended in ("", "moved") and self.pid > 1
        return going and platform.has_run_since(self.pid, self.seen)


def lock(store: Store, session_id: str, seconds: float = platform.LOCK_SECONDS) -> platform.Lock:
    return store.lock(f"sessions/{session_id}", seconds)


def calling(store: Store) -> Session | None:
    """The session whose agent is running this command, if an agent is."""
    for host in map(hosts.load, hosts.NAMES):
        given = os.environ.get(host.session_variable)
        if given and (session := Session.load(store, safe_id(given))):
            return session
        if host.shell_variable and host.shell_variable in os.environ:
            ours = platform.ancestors()
            found = (s for s in recent(store) if s.host == host.name and not s.ended)
            if session := next((s for s in found if s.pid in ours), None):
                return session
    return None


def cleared_by(others: list[Session], pid: int) -> Session | None:
    """The one that `/clear` has just ended. Not every host says so, but it is one process."""
    same_client = [o for o in others if o.pid == pid and o.ended not in ("moved", "died")]
    return max(same_client, key=lambda other: other.seen, default=None) or next(
        (other for other in others if other.ended == "clear"), None
    )


def recent(store: Store, since: float = 0.0) -> list[Session]:
    """The sessions most lately active, newest first."""
    try:
        entries = files.newest_first(store.path("sessions/"))
    except Fault:
        return []
    names = [name for moment, name in entries if moment >= since and name.endswith(".json")]
    ids = [name[:-5] for name in names if "." not in name[:-5]][:MOST_RECENT]

    def loaded(session_id: str) -> Session | None:
        return store.once(session_file(session_id), lambda: Session.load(store, session_id))

    return list(filter(None, map(loaded, ids)))
