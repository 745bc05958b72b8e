"""Finding a session among those that a checkout has stored."""

import os

from memory_harness import hosts
from memory_harness.errors import Fault
from memory_harness.project.project import Project
from memory_harness.session import trail
from memory_harness.session.session import Session, safe_id, session_file
from memory_harness.state.store import Store
from memory_harness.system import files, processes

MOST_RECENT = 20


def recent(store: Store, since: float = 0.0) -> list[Session]:
    """The sessions most lately active, newest first."""
    try:
        by_age = files.newest_first(store.path("sessions/"))
    except Fault:
        return []
    ids = []
    for moment, name in by_age:
        session_id, _, extension = name.partition(".")
        if extension == "json" and moment >= since:
            ids.append(session_id)
    loaded = [_load_once(store, session_id) for session_id in ids[:MOST_RECENT]]
    return [session for session in loaded if session]


def _load_once(store: Store, session_id: str) -> Session | None:
    return store.once(session_file(session_id), lambda: Session.load(store, session_id))


def anywhere(project: Project, session_id: str) -> Session | None:
    """Its record in whichever worktree it last ran. None if that worktree is gone."""
    return _load_once(store_of(project, session_id), session_id)


def store_of(project: Project, session_id: str) -> Store:
    """The state of the checkout where the session last ran and still has a record."""
    for root in reversed(trail.projects_of(session_id)):
        store = project.store if root == project.root else Store(root)
        if store.stamp(session_file(session_id)):
            return store
    return project.store


def calling(store: Store) -> Session | None:
    """The session whose agent is running this command, if an agent is."""
    for host in map(hosts.load, hosts.NAMES):
        given_id = host.session_of_shell(os.environ)
        if given_id and (named := Session.load(store, safe_id(given_id))):
            return named
        if host.shell_variable and host.shell_variable in os.environ:
            ancestors = processes.ancestors()
            for session in recent(store):
                if session.host == host.name and not session.ended and session.pid in ancestors:
                    return session
    return None


def of_parent_process(store: Store) -> Session | None:
    """The live session whose client started this process."""
    live = [session for session in recent(store) if not session.ended]
    ancestors = processes.ancestors() if live else []
    return next((session for session in live if session.pid in ancestors), None)


def cleared_by(others: list[Session], pid: int) -> Session | None:
    """The session that `/clear` has just ended. Not every host says so, but the process stays."""
    same_client = [
        other for other in others if other.pid == pid and other.ended not in ("moved", "died")
    ]
    if same_client:
        return max(same_client, key=lambda other: other.seen)
    return next((other for other in others if other.ended == "clear"), None)
