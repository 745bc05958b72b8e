"""One session's counters. Every step reads and writes this, so it stays small."""

from __future__ import annotations

import os
import time

from memory_harness import files, places
from memory_harness.errors import Fault
from memory_harness.state.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.store import Store

MOST_RECENT = 20


def safe_id(session_id: str) -> str:
    """The id, fit to be a file name."""
    plain = session_id.replace("-", "").replace("_", "")
    usable = plain.isascii() and plain.isalnum() and len(session_id) <= 80
    return session_id if usable else files.digest(session_id)


class Cycle(Record):
    """What a compaction resets."""

    def __init__(self) -> None:
        self.steps = 0
        self.tokens = 0
        self.earlier_tokens = 0  # As of the step before the last.
        self.characters = 0
        self.reported = False
        self.estimated = False
        self.logged_tokens = 0
        self.requests = 0
        self.awaiting_checkpoint = False
        self.ignored_steps = 0
        self.paused_steps = 0
        self.denials = 0
        self.denied_this_step = False
        self.deferrals = 0
        self.deferred_at_step = -1
        self.owes_deferral_reason = False


class Session(Record):
    def __init__(self, session_id: str) -> None:
        self.id = session_id
        self.host = ""
        self.pid = 0
        self.started = time.time()
        self.seen = self.started
        self.ended = ""
        self.lacks_command = False  # The agent's PATH does not have `memory-harness`.
        self.compactions = 0
        self.owed_bundle = ""  # The occasion for a bundle that the host could not yet be given.
        self.cycle = Cycle()

        self.model = ""
        self.model_window = 0
        self.window = 0
        self.window_source = ""
        self.trigger = 0
        self.threshold = 0
        self.transcript = ""
        self.transcript_position = 0
        self.transcript_calls: list[str] = []
        self.compacted_calls: list[str] = []

        self.last_event = ""
        self.last_calls: list[str] = []
        self.last_result_characters = 0
        self.planning = False
        self.turns = 0
        self.turn_open = False
        self.refusals = 0
        self.second_try_until = 0.0

        # Noted by steps without git, for the next look at the tree to explain what it finds.
        self.edits: list[str] = []
        self.editing: list[str] = []
        self.ran_shell = False
        self.revisions: list[str] = []
        self.unexamined = False

        self.stale = False
        self.found_stale = False  # Another session left PROGRESS.md behind, and it still is.
        self.was_asked = False
        self.progress_stamp = ""
        self.progress_digest = ""  # As last seen, whoever wrote it.
        self.sealed_digest = ""  # When the session last had nothing to add to it.
        self.first_request = ""
        self.latest_request = ""
        self.held_notices: list[str] = []

        # The guards' notes.
        self.said: list[str] = []
        self.recent_calls: list[str] = []
        self.protected: dict[str, str] = {}
        self.goal = ""
        self.tested_at = 0.0
        self.tests_failed = False
        self.acted_since_test = False

    @staticmethod
    def load(store: Store, session_id: str) -> Session | None:
        stored = store.read(f"sessions/{session_id}.json")
        if not stored:
            return None
        session = Session(session_id).restore(stored)
        session.id = session_id
        session.cycle.restore(stored.get("cycle"))
        return session

    def save(self, store: Store) -> None:
        store.write(f"sessions/{self.id}.json", self.stored() | {"cycle": self.cycle.stored()})

    def close_turn(self) -> None:
        """From here until the next step, whatever changes is someone else's."""
        self.turn_open, self.ran_shell, self.editing = False, False, []

    def is_live(self) -> bool:
        if self.ended or self.pid <= 1:
            return False
        try:
            os.kill(self.pid, 0)
        except (OSError, OverflowError):
            return False
        # The number may have gone to another process. Only now is psutil worth its import.
        places.reach_libraries()
        from memory_harness import processes

        return processes.has_run_since(self.pid, self.seen)


def recent(store: Store, since: float = 0.0) -> list[Session]:
    """The sessions most lately active, newest first."""
    try:
        entries = files.newest_first(store.path("sessions/"))
    except Fault:
        return []
    names = [name for moment, name in entries if moment >= since and name.endswith(".json")]
    ids = [name[:-5] for name in names if "." not in name[:-5]][:MOST_RECENT]
    return [session for session_id in ids if (session := Session.load(store, session_id))]
