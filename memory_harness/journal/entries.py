"""A session's journal on disk: one JSON object a line, readable only by its owner."""

from __future__ import annotations

import os
import time

from memory_harness.project.record import Record
from memory_harness.project.store import VERSION
from memory_harness.state import kinds
from memory_harness.system.files import OWNER_ONLY
from memory_harness.text import display, fastjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.store import Store
    from memory_harness.session.conversation import Conversation


SUFFIX = ".journal.jsonl"
LONGEST = 30_000
MAX_BYTES = kinds.JOURNAL.most_bytes

REQUESTS = ("prompt", "queued")
USERS_WORDS = (*REQUESTS, "answer", "rejection", "approval", "compact")
TAKEN_BACK = ("withdrawn", "blocked", "rewound", "rewound-from", "reworded")


class Entry(Record):
    """One row. `about` is given in brackets.

    prompt, queued, compact   typed at the prompt, in mid-turn, or with a compaction
    answer                    the user's (the question)
    rejection, approval       typed with one (what it was of)
    delivered                 the model has been given the queued prompts
    plan                      as accepted (its file)
    todos                     all open ones, a line each
    todo, todo-renamed, todo-closed   one (its id)
    reply, interrupted        how a turn ended ("worked" on files, or "waiting" for an agent)
    failed, passed            a command (its telling line)
    test                      a test run (its outcome, then its telling line)
    given                     the ids of the words given back, with `~` if in part (the occasion)

    These marks erase or change earlier rows, and are not kept themselves:

    withdrawn                 the last words (with this text, if any) were never sent (their turn)
    blocked                   a hook stopped this prompt (the id of the next turn, if one followed)
    rewound                   the user took back this prompt and what came of it (its turn's id)
    rewound-from              the same, and all that came later (the turn's id)
    reworded                  the last request is to read like this (or the request of this turn)
    """

    def __init__(self, kind: str = "", text: str = "", about: str = "") -> None:
        self.id = os.urandom(4).hex()
        self.time = display.timestamp(time.time())
        self.kind = kind
        self.text = text
        self.about = about
        self.origin = ""  # The session that it was carried over from.
        self.turn = ""  # Of a request: the host's id for the turn, if it has one.
        self.copied_from = ""  # The session in which it was written, if this one is a fork.
        self.jobs = ""  # Of a row that was carried over: the ids of those that must come with it.

    def changed(self, **fields: str) -> Entry:
        return Entry().restore(self.stored() | fields)


def name_of(session_id: str) -> str:
    return f"sessions/{session_id}{SUFFIX}"


def session_ids(store: Store) -> list[str]:
    return [name.removesuffix(SUFFIX) for name in store.names("sessions") if name.endswith(SUFFIX)]


def _line(entry: Entry) -> str:
    return fastjson.dumps({"version": VERSION, **{k: v for k, v in entry.stored().items() if v}})


def append(store: Store, session_id: str, entries: list[Entry]) -> bool:
    """Returns whether the journal has outgrown its bound."""
    lines = "\n".join(map(_line, entries))
    return bool(lines) and store.append(name_of(session_id), lines, mode=OWNER_ONLY) > MAX_BYTES


def replace(store: Store, session_id: str, entries: list[Entry]) -> None:
    if not entries:
        store.remove(name_of(session_id))
        return
    data = "".join(f"{_line(entry)}\n" for entry in entries).encode()
    store.write_bytes(name_of(session_id), data, mode=OWNER_ONLY)


def read(store: Store, session_id: str, conversation: Conversation | None = None) -> list[Entry]:
    """Oldest first. A torn or damaged line costs only itself."""
    lines = (store.read_bytes(name_of(session_id)) or b"").split(b"\n")
    rows = (fastjson.load_object(line) or {} for line in lines)
    found = [Entry().restore(row) for row in rows if row.get("version") == VERSION]
    if any(entry.kind in TAKEN_BACK for entry in found):
        from memory_harness.journal import erasing  # Stored journals may hold such marks.

        found = erasing.applied(found)
    old = (conversation.first_request, conversation.latest_request) if conversation else ()
    return [Entry("prompt", request) for request in dict.fromkeys(old) if request] + found
