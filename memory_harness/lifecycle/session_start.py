"""At the start of a session and after each compaction: give the bundle."""

from __future__ import annotations

import os

from memory_harness import places
from memory_harness.errors import Fault
from memory_harness.guards import boundaries
from memory_harness.lifecycle import bundle, gauge, interrupt, sealing
from memory_harness.memory.progress import Progress
from memory_harness.scene import Scene
from memory_harness.state import copies, expiry
from memory_harness.state import session as sessions
from memory_harness.state.work import Work


def handle(scene: Scene) -> None:
    event, session = scene.event, scene.session
    if not event.subagent:
        if event.source == "compact":
            gauge.begin_cycle(scene)
        else:
            _begin(scene)
        gauge.read(scene)
        session.cycle.tokens = session.cycle.tokens or event.tokens
    if scene.host.bundle_at_start:
        bundle.give(scene, event.source)
    else:
        session.owed_bundle = event.source or "startup"


def _begin(scene: Scene) -> None:
    session, store = scene.session, scene.project.store
    try:
        offered = scene.host.offer_command(places.data("bin"))
        folders = os.environ.get("PATH", "").split(":")
        on_path = any(os.access(f"{folder}/memory-harness", os.X_OK) for folder in folders)
        session.lacks_command = not (offered or on_path)
    except OSError as error:
        scene.faults.append(f"`memory-harness` could not be put on the agent's PATH ({error}).")
    try:
        others = [other for other in sessions.recent(store) if other.id != session.id]
        for other in others:
            if other.turn_open and not other.is_live():
                interrupt.close_for(scene.project, scene.host, other.id, "died")
        if scene.event.source == "clear":
            _inherit(scene, others)
        if len(others) >= sessions.MOST_RECENT - 1:
            expiry.prune(store)  # Some hosts never report the end of a session.
    except (OSError, Fault):
        pass  # The bundle matters more, and saving the session reports broken state.
    copies.keep(scene.project)
    interrupt.account_for_open_turn(scene)  # Resumed after a crash.
    progress = Progress(scene.project)
    sealing.take_note(session, progress)
    boundaries.watch_protected(scene)
    if scene.config.verify.at_start:
        from memory_harness.guards import evidence

        evidence.verify_at_start(scene)
    if not scene.work.stale:
        session.sealed_digest = progress.digest


def _inherit(scene: Scene, others: list[sessions.Session]) -> None:
    """Clearing the conversation makes a new session, which takes over the old one's work."""
    session, store = scene.session, scene.project.store
    cleared = [other for other in others if other.ended == "clear"]
    same_client = [other for other in others if other.pid == session.pid]
    old = next((o for o in cleared if o in same_client), None) or next(iter(cleared), None)
    if old is None:
        return
    Work.load(store, old.id).save(store, session.id)
    session.sealed_digest, session.was_asked = old.sealed_digest, old.was_asked
    old.ended, old.stale = "continued", False
    old.save(store)
