"""Asking for a checkpoint: at the threshold, near the trigger, and after a deferred compaction."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.scene import Scene
    from memory_harness.state.session import Cycle

LATE_TOKENS = 10_000
LAST_TOKENS = 5_000
MOST_REQUESTS = 5


def due(tokens: int, threshold: int, trigger: int, cycle: Cycle) -> str:
    """Which request has come due: "first", "late" (if the session is stale) or neither."""
    if not cycle.requests:
        return "first" if tokens >= threshold else ""
    if cycle.requests == 1:
        return "late" if tokens >= trigger - LATE_TOKENS else ""
    # Here any step may be the last, and not every compaction can be deferred.
    heeded, last = not cycle.awaiting_checkpoint, tokens >= trigger - LAST_TOKENS
    return "late" if last and heeded and cycle.requests < MOST_REQUESTS else ""


def consider(scene: Scene, unsent_characters: int) -> None:
    session, cycle = scene.session, scene.session.cycle
    # At 4 characters a token this errs low, so that the request never comes early.
    tokens = cycle.tokens + (0 if cycle.estimated else unsent_characters // 4)
    kind = due(tokens, session.threshold, session.trigger, cycle)
    kind = "deferred" if cycle.owes_deferral_reason else kind
    if not kind or session.planning:  # Plan mode cannot write, so the request is held.
        return
    cycle.owes_deferral_reason = False
    if kind != "first" and not ((session.stale or session.unexamined) and scene.work.stale):
        return
    from memory_harness import messages
    from memory_harness.guards import drift

    names = (scene.project.progress, scene.project.decisions)
    if kind == "first":
        scene.snapshot("threshold")
        percent = tokens * 100 // session.window
        message = messages.checkpoint_request(percent, cycle.estimated, *names)
    else:
        message = (messages.late_request if kind == "late" else messages.deferral_reason)(*names)
    cycle.requests = max(cycle.requests + 1, 2 if tokens >= session.trigger - LATE_TOKENS else 1)
    if not cycle.awaiting_checkpoint:
        cycle.awaiting_checkpoint, cycle.ignored_steps = True, 0
    session.was_asked = True
    scene.verdict.context += [*drift.reminder(scene), message]
    scene.log("request", f"{kind}; threshold {session.threshold} of {session.window}")
