"""At the end of a session, which cannot be refused: a snapshot, and clearing out old state."""

from __future__ import annotations

from memory_harness.lifecycle import interrupt
from memory_harness.state import expiry, trail

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.scene import Scene


def handle(scene: Scene) -> None:
    if scene.event.subagent:
        return
    interrupt.account_for_open_turn(scene)
    scene.session.ended = scene.event.source[:40] or "other"
    scene.snapshot("session end")
    scene.log("ended stale" if scene.work.stale else "ended", scene.session.ended)
    expiry.prune(scene.project.store)
    trail.prune()
