"""Keeping state/ and the journals within the bounds that `state.kinds` gives."""

import os
import time

from memory_harness.project.project import Project
from memory_harness.session import lookup
from memory_harness.state import history, kinds, store_files
from memory_harness.state.kinds import Kind
from memory_harness.state.store import Store
from memory_harness.system import files, platform


def expired(project: Project) -> list[tuple[Store, str]]:
    """Each file that is due to go, with the store that has it."""
    found = [
        (store, name)
        for store in dict.fromkeys([project.store, project.journals])
        for name in _of_old_sessions(project, store) + _beyond_bounds(store)
    ]
    if any(kinds.JOURNAL.covers(name) for _, name in found):
        for store in project.stores().values():
            found += [(store, name) for name in store_files.quoting_journals(store)]
    return list(dict.fromkeys(found))


def _beyond_bounds(store: Store) -> list[str]:
    groups: dict[tuple[Kind, str], list[str]] = {}
    for name in store_files.everything(store):
        if kind := kinds.kind_of(name):
            groups.setdefault((kind, os.path.dirname(name)), []).append(name)
    found = []
    for (kind, _), names in groups.items():
        found += kind.excess(names) + _too_old(store, kind, names)
    return found


def _of_old_sessions(project: Project, store: Store) -> list[str]:
    by_age = files.newest_first(store.path("sessions/"))
    oldest = time.time() - kinds.SESSION_SECONDS
    fresh = dict.fromkeys(_session_of(name) for moment, name in by_age if moment > oldest)
    kept = set(list(fresh)[: kinds.MOST_SESSIONS])
    kept.add("")  # A temporary file begins with a dot, and belongs to no session.
    for session_id in {_session_of(name) for _, name in by_age} - kept:
        session = lookup.anywhere(project, session_id)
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


def prune(project: Project) -> None:
    history.bring_up_to_date(project.store)
    for store, name in expired(project):
        store.remove(name)


def prune_trail() -> None:
    """Remove what `trail` has kept of old sessions, outside every project."""
    folder = platform.data("sessions")
    oldest = time.time() - kinds.SESSION_SECONDS
    for moment, name in files.newest_first(folder):
        if moment < oldest:
            files.remove(f"{folder}/{name}")
