"""Moving into the clone's folder the journals that lie elsewhere."""

from __future__ import annotations

import os

from memory_harness.journal import entries
from memory_harness.project.project import Project
from memory_harness.session import lookup, trail
from memory_harness.session import session as sessions
from memory_harness.state import store_files
from memory_harness.state.store import Store
from memory_harness.system.files import OWNER_ONLY

_WAIT_SECONDS = 1


def gather(project: Project) -> None:
    if project.journals is project.store:
        return
    lookup.recent(project.store)  # A session from before there were journals gets one on load.
    copies: dict[str, list[Store]] = {}
    for root, store in project.stores().items():
        for session_id in entries.ids_in(store):
            # Nothing has checked whether another worktree's state/ came out of a commit.
            if store is project.store or root in trail.projects_of(session_id):
                copies.setdefault(session_id, []).append(store)
    for session_id, stores in copies.items():
        _move(project.journals, session_id, stores)


def _move(journals: Store, session_id: str, stores: list[Store]) -> None:
    """A session that changed worktree left a copy in each, of which only the newest is true.

    That one is removed last, so that a move that is cut short can be repeated.
    """
    name = entries.name_of(session_id)
    *outdated, newest = sorted(stores, key=lambda store: store_files.modified(store, name))
    for store in outdated:
        store.remove(name)
    with sessions.lock(newest, session_id, _WAIT_SECONDS):
        older = newest.read_bytes(name)
        if older is None:
            return  # Another process was first.
        last_written = max(store_files.modified(store, name) for store in (newest, journals))
        newer = journals.read_bytes(name) or b""
        lines = entries.joined(older.split(b"\n"), newer.split(b"\n"))
        journals.write_bytes(name, b"\n".join(lines), mode=OWNER_ONLY, durable=True)
        os.utime(journals.path(name), (last_written, last_written))
        newest.remove(name)


def follow(source: Project, project: Project, session_id: str) -> None:
    """For a session that has moved here. Only if it left another clone is there a copy to make."""
    gather(source)
    name = entries.name_of(session_id)
    if project.config.bundle.requests and source.journals.path(name) != project.journals.path(name):
        entries.replace(project, session_id, entries.read(source, session_id))
