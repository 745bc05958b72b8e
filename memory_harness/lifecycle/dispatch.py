"""Taking one event through its rule, under the session's lock."""

from __future__ import annotations

import time

from memory_harness.errors import Fault
from memory_harness.events import Verdict
from memory_harness.lifecycle import whereabouts
from memory_harness.project import Project
from memory_harness.scene import Scene, state_fault
from memory_harness.state.session import safe_id
from memory_harness.store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event, Host

_CARRY_MODE = ("prompt", "pre-tool", "step", "stop")


def decide(host: Host, event: Event, faults: list[str]) -> Verdict:
    """The verdict on an event. What went wrong on the way is added to `faults`."""
    event.session = safe_id(event.session)
    root = whereabouts.locate(event, faults)
    if root is None:
        return Verdict()
    try:
        return _decide_in(Project(root), host, event, faults)
    except Exception:
        Store(root).drop_caches()  # If a damaged one was the cause, the next hook is rid of it.
        raise


def _decide_in(project: Project, host: Host, event: Event, faults: list[str]) -> Verdict:
    if event.kind == "statusline":
        from memory_harness.lifecycle import statusline

        verdict = Verdict()
        verdict.context.append(statusline.segment(project, host, event))
        return verdict
    faults += [f"{problem} The default is used until then." for problem in project.config_problems]
    scene = None
    try:
        with project.store.lock(f"sessions/{event.session}"):
            scene = _run(project, host, event, faults)
            scene.save()
            return scene.verdict
    except (OSError, Fault) as error:
        faults.append(state_fault(error))
    if scene is None and event.kind in ("session-start", "pre-tool"):
        scene = _run(project, host, event, faults)
    return _uncounted(scene) if scene else Verdict()


def _uncounted(scene: Scene) -> Verdict:
    """What still stands when nothing could be saved: whatever no counter has to bound."""
    verdict = scene.verdict
    if verdict.counted:
        verdict.refusal = ""
    if scene.event.kind != "session-start":
        verdict.context, verdict.notices = [], []
    return verdict


def _run(project: Project, host: Host, event: Event, faults: list[str]) -> Scene:
    session, is_new = whereabouts.session_in(project, host, event)
    scene = Scene(project, host, event, session)
    scene.faults = faults
    session.host, session.pid, session.ended = host.name, event.pid, ""
    if event.kind in _CARRY_MODE and not event.subagent:
        session.planning = event.planning
    if is_new and event.kind != "session-start":
        _join_midway(scene)
    rule = __import__(f"{__package__}.{event.kind.replace('-', '_')}", fromlist=["handle"])
    rule.handle(scene)
    if not event.subagent:
        session.last_event = event.kind
    session.seen = time.time()
    if host.shows_notices(event):
        scene.verdict.notices += session.held_notices
        session.held_notices = []
    return scene


def _join_midway(scene: Scene) -> None:
    """A baseline for a session that came from another worktree or has lost its state."""
    from memory_harness.guards import boundaries
    from memory_harness.lifecycle import sealing
    from memory_harness.memory.progress import Progress

    session, project, event = scene.session, scene.project, scene.event
    done = [call for call in event.calls if call.kind == "edit" and event.kind == "step"]
    session.edits = [path for call in done if not call.failed for path in scene.inside(call.paths)]
    if project.relative(project.progress) not in session.edits:
        progress = Progress(project)
        sealing.take_note(session, progress)
        session.sealed_digest = progress.digest
    boundaries.watch_protected(scene)
    scene.look()
