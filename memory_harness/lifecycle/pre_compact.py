"""Before compaction: always a snapshot, and a block for a stale session where that is safe."""

from __future__ import annotations

import time

from memory_harness import messages
from memory_harness.lifecycle import gauge

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Window
    from memory_harness.scene import Scene
    from memory_harness.state.session import Cycle

_SECOND_TRY_SECONDS = 600


def may_defer(estimate: int | None, window: Window, cycle: Cycle, most: int) -> bool:
    """Whether a blocked automatic compaction is provably survivable.

    The fatal cases (at the hard stop, or after a too-long error) send the same payload as the
    harmless one, and after them the model never gets another turn. Only the count tells them apart.
    """
    return (
        estimate is not None
        and window.trigger - gauge.TOLERANCE <= estimate <= window.hard_stop - gauge.TOLERANCE
        and cycle.deferred_at_step != cycle.steps
        and cycle.deferrals < most
    )


def handle(scene: Scene) -> None:
    event, session = scene.event, scene.session
    if event.subagent:
        scene.snapshot("a subagent's compaction")
        return
    manual = event.source == "manual"
    estimate = None if manual else _estimate(scene)
    scene.snapshot(f"{'manual' if manual else 'automatic'} compaction")
    stale = scene.work.stale
    if stale and (_blocks_manual(scene) if manual else _defers(scene, estimate)):
        scene.verdict.refusal = messages.compact_blocked(scene.project.progress, stale)
        scene.log("block" if manual else "defer", f"stale: {', '.join(stale[:10])}")
        return
    if stale:
        session.held_notices.append(messages.compacted_stale(scene.project.progress))
    scene.verdict.context.append(messages.SUMMARY_GUIDANCE)
    scene.log("release" if stale else "allow", event.source)


def _estimate(scene: Scene) -> int | None:
    """What the next request will hold. It is only known right after a step."""
    session = scene.session
    if session.last_event != "step" or not session.last_calls or not gauge.catch_up(scene):
        return None
    estimate = session.cycle.tokens + session.last_result_characters // 2
    if not session.cycle.deferrals:
        gauge.learn(scene, estimate, passed=session.cycle.earlier_tokens)
    return estimate


def _blocks_manual(scene: Scene) -> bool:
    session = scene.session
    repeated = session.last_event == "pre-compact" and time.time() < session.second_try_until
    session.second_try_until = time.time() + _SECOND_TRY_SECONDS
    return scene.host.blocks_compaction and scene.config.compact.block_manual and not repeated


def _defers(scene: Scene, estimate: int | None) -> bool:
    session, cycle = scene.session, scene.session.cycle
    # The host's own figures, not configured or learned ones: those may mark an API's limit.
    window = scene.host.window(session.model, session.model_window, scene.project.root)
    most = scene.config.compact.max_deferrals
    if session.planning or not may_defer(estimate, window, cycle, most):
        return False
    cycle.deferrals += 1
    cycle.deferred_at_step = cycle.steps
    cycle.owes_deferral_reason = True
    return True
