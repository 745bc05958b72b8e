"""A turn cut off before Stop. Its work carries over to the next turn."""

from __future__ import annotations

from memory_harness.events import Event
from memory_harness.lifecycle import gauge, sealing
from memory_harness.scene import Scene
from memory_harness.state.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Host
    from memory_harness.project import Project


def handle(scene: Scene) -> None:
    if not scene.event.subagent:
        account_for_open_turn(scene)
        scene.log("interrupted")


def account_for_open_turn(scene: Scene) -> None:
    """Take on what the turn changed, so that what the user does next is not mixed up with it."""
    session = scene.session
    if not session.turn_open:
        return
    gauge.read(scene)
    # No hook reports a tool that Esc cut short, but the transcript has its call.
    unreported = set(session.transcript_calls) - {"", *session.last_calls}
    blind = scene.event.kind == "interrupt" and not session.cycle.reported
    session.ran_shell |= bool(unreported) or blind or not scene.host.reports_every_call
    edited = scene.project.relative(scene.project.progress) in session.editing
    sealing.notice_rewrite(scene, edited=edited, commands=[] if unreported else None)
    scene.look()
    session.close_turn()


def close_for(project: Project, host: Host, session_id: str, how: str) -> None:
    """Account for a session that is not here to do so itself."""
    with project.store.lock(f"sessions/{session_id}", seconds=0.2):
        if session := Session.load(project.store, session_id):
            scene = Scene(project, host, Event("session-end", session_id, project.root), session)
            account_for_open_turn(scene)
            session.ended = session.ended or how
            scene.save()
