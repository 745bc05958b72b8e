"""Keeping state/ within the bounds that `state.kinds` gives."""

import os
import time

from memory_harness.session.session import Session
from memory_harness.state import history, kinds, store_files
from memory_harness.state.kinds import Kind
from memory_harness.state.store import Store
from memory_harness.system import files, platform


def expired(store: Store) -> list[str]:
    groups: dict[tuple[Kind, str], list[str]] = {}
    for name in store_files.everything(store):
        if kind := kinds.kind_of(name):
            groups.setdefault((kind, os.path.dirname(name)), []).append(name)

    found = _of_old_sessions(store)
    a_journal_goes = any(map(kinds.JOURNAL.covers, found))
    for (kind, _), names in groups.items():
        if a_journal_goes and kind in kinds.QUOTE_JOURNALS:
            found += names
        else:
            found += kind.excess(names) + _too_old(store, kind, names)
    return list(dict.fromkeys(found))


def _of_old_sessions(store: Store) -> list[str]:
    by_age = files.newest_first(store.path("sessions/"))
    oldest = time.time() - kinds.SESSION_SECONDS
    fresh = dict.fromkeys(_session_of(name) for moment, name in by_age if moment > oldest)
    kept = set(list(fresh)[: kinds.MOST_SESSIONS])
    kept.add("")  # A temporary file begins with a dot, and belongs to no session.
    for session_id in {_session_of(name) for _, name in by_age} - kept:
        session = Session.load(store, session_id)
        if session and session.may_return():
            kept.add(session_id)
    return [f"sessions/{name}" for _, name in by_age if _session_of(name) not in kept]


def _session_of(name: str) -> str:
    return name.partition(".")[0]


def _too_old(store: Store, kind: Kind, names: list[str]) -> list[str]:
    if not kind.most_seconds:
        return []
    oldest = time.time() - kind.most_seconds
    may_go = sorted(names, reverse=True)[kind.always_kept :]
    return [name for name in may_go if store_files.modified(store, name) < oldest]


def prune(store: Store) -> None:
    history.bring_up_to_date(store)
    for name in expired(store):
        store.remove(name)


def prune_trail() -> None:
    """Remove what `trail` has kept of old sessions, outside every project."""
    folder = platform.data("sessions")
    oldest = time.time() - kinds.SESSION_SECONDS
    for moment, name in files.newest_first(folder):
        if moment < oldest:
            files.remove(f"{folder}/{name}")
