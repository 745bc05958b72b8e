"""A session file in which the fields of all its records stand side by side."""

import contextlib
import os
from typing import Any

from memory_harness.errors import Fault
from memory_harness.state import store_files
from memory_harness.state.store import Store, encoded
from memory_harness.system import files
from memory_harness.text import display, fastjson

# Before there was a journal, a session kept these two of the user's requests.
_REQUESTS = ("first_request", "latest_request")


def opened(store: Store, session_id: str, flat: dict[str, Any]) -> dict[str, Any]:
    """The session in today's shape. Its file takes that shape when the session is next saved."""
    if _requests_in(flat):
        with contextlib.suppress(OSError, Fault):  # The next load tries again.
            _move_requests_to_journal(store, session_id)
    # A record takes the keys that it knows and passes over the rest, so each can be given all.
    journal = fastjson.table(flat.get("journal"))
    conversation = flat | {"journal": journal | {"delivery": journal, "doubts": journal}}
    parts = {"conversation": conversation, "turn": flat, "coverage": flat, "guard_notes": flat}
    return flat | parts


def finish_moving_requests(store: Store, session_id: str) -> None:
    """For `forget`, which finds requests only in the journal. A failure is not passed over."""
    if _requests_in(store.read(f"sessions/{session_id}.json")):
        _move_requests_to_journal(store, session_id)


def _requests_in(flat: dict[str, Any]) -> list[str]:
    requests = dict.fromkeys(fastjson.text(flat.get(key)) for key in _REQUESTS)
    return [request for request in requests if request]


def _move_requests_to_journal(store: Store, session_id: str) -> None:
    """The journal is written first, so a run that is killed loses nothing and can be repeated.

    The caller may have the session's lock, so this takes another. That is enough, because whoever
    writes to either file has loaded the session, and so has come through here.
    """
    name = f"sessions/{session_id}.json"
    journal = f"sessions/{session_id}.journal.jsonl"
    with store.lock("upgrade"):
        flat = store.read(name)
        opening = b"".join(_row(request, flat) for request in _requests_in(flat))
        if not opening:
            return  # Another process was first.
        rows = store.read_bytes(journal) or b""
        if not rows.startswith(opening):
            last_active = store_files.modified(store, journal) or store_files.modified(store, name)
            store.write_bytes(journal, opening + rows, mode=files.OWNER_ONLY, durable=True)
            os.utime(store.path(journal), (last_active, last_active))
        with store_files.keeping_its_age(store.path(name)):
            store.write(name, {key: flat[key] for key in flat if key not in _REQUESTS})


def _row(request: str, flat: dict[str, Any]) -> bytes:
    started = flat.get("started")
    is_a_time = isinstance(started, float) and 0 < started < 2**32
    time = display.timestamp(flat["started"] if is_a_time else 0)
    row_id = files.digest(f"{flat.get('id')} {request}")[:8]
    return encoded({"id": row_id, "time": time, "kind": "prompt", "text": request})
