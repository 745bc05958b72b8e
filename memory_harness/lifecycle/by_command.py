"""The lifecycle as commands use it: looking without changing, and sealing by hand."""

from __future__ import annotations

import os

from memory_harness import hosts
from memory_harness.errors import Fault
from memory_harness.events import Event
from memory_harness.lifecycle import sealing
from memory_harness.memory.progress import Progress
from memory_harness.project import Project
from memory_harness.scene import Scene
from memory_harness.state import session as sessions
from memory_harness.state.checkpoints import Latest
from memory_harness.state.session import Session


def calling_session(project: Project) -> Session | None:
    """The session whose agent is running this command, if an agent is."""
    for name in hosts.NAMES:
        given = os.environ.get(hosts.load(name).session_variable)
        if given and (session := Session.load(project.store, sessions.safe_id(given))):
            return session
    return None


def scene_for(project: Project, session: Session | None, host: str = "") -> Scene:
    """A scene that is not saved unless the caller saves it."""
    session = session or Session("")
    name = host or (session.host if session.host in hosts.NAMES else hosts.NAMES[0])
    return Scene(project, hosts.load(name), Event("command", session.id, project.root), session)


def seal(project: Project, *, edited: bool) -> str | None:
    """Seal PROGRESS.md. Returns the checkpoint's id, or None if it has nothing new."""
    progress = Progress(project)
    if not progress.digest:
        raise Fault(
            progress.problem
            or f"{progress.name} says nothing yet. Write it, or pass --goal and --next."
        )
    before, caller = Latest(project.store), calling_session(project)
    if caller:
        with project.store.lock(f"sessions/{caller.id}"):
            scene = scene_for(project, Session.load(project.store, caller.id))
            scene.session.ran_shell = scene.session.turn_open = True
            # The rest of the agent's command line is not known yet, and may have popped a stash.
            scene.session.revisions.append("stash")
            sealing.notice_rewrite(scene, edited=edited, commands=["memory-harness checkpoint"])
            scene.session.held_notices += scene.verdict.notices  # The next hook shows them.
            stale = scene.work.stale  # Before saving, so that this look uses up the note above.
            scene.save()
        if stale:
            return None
    if Latest(project.store).digest != progress.digest:
        scene = scene_for(project, None)
        sealing.seal(project, None, scene.work, progress)
        if not caller:
            _settle_sessions(project, progress)
    latest = Latest(project.store).id
    return latest if latest != before.id else None


def _settle_sessions(project: Project, progress: Progress) -> None:
    """A checkpoint sealed by hand is the user's word, for every session that is waiting on them."""
    open_sessions = [session for session in sessions.recent(project.store) if not session.ended]
    for session in open_sessions:
        waiting = not session.turn_open or len(open_sessions) == 1
        if waiting and session.sealed_digest != progress.digest:
            with project.store.lock(f"sessions/{session.id}"):
                scene = scene_for(project, Session.load(project.store, session.id))
                sealing.settle(scene, progress)
                scene.save()
