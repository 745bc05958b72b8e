"""One session's counters. Every step reads and writes this, so it stays small."""

from __future__ import annotations

import time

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
    from memory_harness.state.store import Store

_FULL_COMMAND = f"~/{platform.DATA_UNDER_HOME}/bin/memory-harness"
_EVENTS_WITH_MODE = ("prompt", "pre-tool", "step", "stop")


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
    """One session in one checkout."""

    STORED_AS = {"postponed_notices": "held_notices", "needs_upgrade": None}

    def __init__(self, session_id: str) -> None:
        self.id = session_id
        self.host = ""
        self.pid = 0
        self.closes_unseen = False
        self.started = time.time()
        self.seen = self.started
        self.stepped_at = self.started  # The main agent's last event, not counting pre-tool.
        self.folder = ""  # Where its shell was at that event.
        self.ended = ""
        self.last_event = ""
        self.lacks_command = False  # The agent's PATH does not have `memory-harness`.
        self.capped = False  # The run fails past a number of requests, so nothing may ask for one.
        self.postponed_notices: list[str] = []
        self.needs_upgrade = False  # An earlier release stored it, and it has not been saved since.
        self.conversation = Conversation()
        self.turn = Turn()
        self.coverage = Coverage()
        self.guard_notes = GuardNotes()

    @property
    def may_be_stale(self) -> bool:
        """As far as is known without git."""
        return self.coverage.stale or self.turn.unexamined

    @property
    def may_have_been_left(self) -> bool:
        """If so, others may take up its work. But it may also go on, so it keeps what it has."""
        return self.closes_unseen and not (self.turn.open or self.turn.awaits_agent)

    @property
    def command(self) -> str:
        """How its agent has to spell our command."""
        return _FULL_COMMAND if self.lacks_command else "memory-harness"

    def keeps_words(self, config: Config) -> bool:
        """Whether any text of its conversation may be stored."""
        return config.bundle.requests and not self.conversation.journal.unsaved

    @staticmethod
    def load(store: Store, session_id: str) -> Session | None:
        stored = store.read(session_file(session_id))
        if not stored:
            return None
        return Session(session_id)._filled_from(store, stored)

    def _filled_from(self, store: Store, stored: dict[str, Any]) -> Session:
        if "turn" not in stored:
            from memory_harness.state.upgrade import old_sessions

            stored = old_sessions.opened(store, self.id, stored)
            self.needs_upgrade = True
        # The id names files, so it is never taken from one.
        return self.restore(stored | {"id": self.id})

    def save(self, store: Store) -> None:
        store.write(session_file(self.id), self.stored())

    def event_began(self, event: Event) -> None:
        self.host = event.host.name
        self.pid = event.pid
        self.closes_unseen = event.closes_unseen
        self.ended = ""
        if event.kind in _EVENTS_WITH_MODE and not event.subagent and event.planning is not None:
            self.turn.mode_seen(planning=event.planning)

    def handled(self, event: Event) -> None:
        if event.kind == "pre-call":
            return  # Only some calls have this event, so it can tell nothing of when a step began.
        self.seen = time.time()
        if not event.subagent:
            self.last_event = event.kind
            self.folder = event.cwd
            if event.kind != "pre-tool":
                self.stepped_at = self.seen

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

    def bundle_given(
        self, parts: dict[str, str], marks: list[str], branch: str, *, found_stale: bool
    ) -> None:
        self.conversation.bundle_given(parts, marks, branch)
        self.coverage.others_work_seen(stale=found_stale)

    def postpone_notice(self, notice: str) -> None:
        """Keep it for the next event at which the host shows the user anything."""
        self.postponed_notices.append(notice)

    def release_notices(self) -> list[str]:
        notices = self.postponed_notices
        self.postponed_notices = []
        return notices

    def end(self, how: str) -> None:
        self.ended = self.ended or how

    def handed_over(self) -> None:
        """The session that a `/clear` began has taken on this one's work."""
        self.ended = "continued"
        self.coverage.work_seen(stale=False)

    def is_live(self) -> bool:
        return not self.ended and self.may_return()

    def is_attended(self) -> bool:
        return not self.may_have_been_left and self.is_live()

    def may_return(self) -> bool:
        """Whether its client still runs it, here or in another worktree."""
        if self.ended not in ("", "moved") or self.pid <= 1:
            return False
        from memory_harness.system import processes  # No step asks this.

        return processes.has_run_since(self.pid, self.seen)


def lock(store: Store, session_id: str, seconds: float = platform.LOCK_SECONDS) -> platform.Lock:
    return store.lock(f"sessions/{session_id}", seconds)
