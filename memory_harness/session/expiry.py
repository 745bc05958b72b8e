"""Keeping state/ bounded."""

from __future__ import annotations

import time

from memory_harness.session.session import Session
from memory_harness.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.store import Store

KEPT_SESSIONS = 100
KEPT_SECONDS = 30 * 86400
QUOTE_JOURNALS = ("index.sqlite", "index.sqlite-journal", "report.html")
_ALWAYS_KEPT = 10
_ABANDONED_SECONDS = 3600


def expired(store: Store) -> list[str]:
    """Old sessions and checkpoints, and temporary files left by a writer that was killed."""
    now, found = time.time(), []
    entries = files.newest_first(store.path("sessions/"))
    fresh = (name.partition(".")[0] for moment, name in entries if moment > now - KEPT_SECONDS)
    kept = set(list(dict.fromkeys(fresh))[:KEPT_SESSIONS]) | {""}
    others = {name.partition(".")[0] for _, name in entries} - kept
    kept |= {name for name in others if (s := Session.load(store, name)) and s.may_return()}
    found += [f"sessions/{name}" for _, name in entries if name.partition(".")[0] not in kept]
    if any(name.endswith(".journal.jsonl") for name in found):  # These may quote it.
        found += [name for name in QUOTE_JOURNALS if files.stamp(store.path(name))]
    for kind in ("-checkpoint.json", "-snapshot.json"):
        records = [
            (m, n) for m, n in files.newest_first(store.path("checkpoints/")) if n.endswith(kind)
        ]
        old = records[_ALWAYS_KEPT:]
        found += [f"checkpoints/{name}" for moment, name in old if moment < now - KEPT_SECONDS]
    for folder in ("", "sessions/", "checkpoints/", "cache/"):
        for moment, name in files.newest_first(store.path(folder)):
            if name.endswith(".tmp") and moment < now - _ABANDONED_SECONDS:
                found.append(folder + name)
    return found


def prune(store: Store) -> None:
    for name in expired(store):
        store.remove(name)
