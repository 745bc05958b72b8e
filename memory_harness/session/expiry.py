"""Keeping state/ within the bounds that `state.kinds` gives."""

from __future__ import annotations

import os
import time

from memory_harness.session.session import Session
from memory_harness.state import kinds
from memory_harness.system import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.store import Store
    from memory_harness.state.kinds import Kind


def expired(store: Store) -> list[str]:
    groups: dict[tuple[Kind, str], list[str]] = {}
    for name in store.everything():
        if kind := kinds.of(name):
            groups.setdefault((kind, os.path.dirname(name)), []).append(name)

    found = _of_old_sessions(store)
    lose_their_source = kinds.QUOTE_JOURNALS if any(map(kinds.JOURNAL.covers, found)) else ()
    for (kind, _), names in groups.items():
        if kind in lose_their_source:
            found += names
        else:
            found += kind.excess(names) + _too_old(store, kind, names)
    return list(dict.fromkeys(found))


def _of_old_sessions(store: Store) -> list[str]:
    by_age = files.newest_first(store.path("sessions/"))
    oldest = time.time() - kinds.SESSION_SECONDS
    fresh = dict.fromkeys(_session_of(name) for moment, name in by_age if moment > oldest)
    kept = {"", *list(fresh)[: kinds.MOST_SESSIONS]}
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
    newest_first = sorted(names, reverse=True)
    return [name for name in newest_first[kind.always_kept :] if store.modified(name) < oldest]


def prune(store: Store) -> None:
    for name in expired(store):
        store.remove(name)
