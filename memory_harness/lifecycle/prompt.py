"""At each prompt: take the baseline that keeps the user's own edits apart, and read the gauge."""

from __future__ import annotations

from memory_harness import messages, text
from memory_harness.guards import boundaries
from memory_harness.lifecycle import gauge, interrupt, request, sealing
from memory_harness.recall import offer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.scene import Scene

_REQUEST_CHARACTERS = 400


def handle(scene: Scene) -> None:
    event, session = scene.event, scene.session
    if event.subagent:
        return
    # Some hosts hand a refused stop back as a prompt. If that reset the count, it would never end.
    event.human = event.human and messages.BEFORE_STOP not in event.prompt
    gauge.read(scene, len(event.prompt))
    gauge.refresh_window(scene)  # Settings can change between turns.
    if event.human:
        interrupt.account_for_open_turn(scene)
    if not session.turn_open:
        scene.look()
    if event.human:
        session.refusals, session.recent_calls = 0, []
        session.turns += 1
        if not scene.work.dirty:  # What was left uncommitted has been dealt with.
            scene.work.declared, scene.work.announced = [], []
        boundaries.report_protected(scene)
        boundaries.watch_frozen(scene)
        if scene.config.bundle.requests:
            session.latest_request = text.printable(text.clip(event.prompt, _REQUEST_CHARACTERS))
            session.first_request = session.first_request or session.latest_request
    sealing.notice_rewrite(scene, edited=False, commands=None)
    session.turn_open = True
    if session.owed_bundle:
        from memory_harness.lifecycle import bundle

        bundle.give(scene, session.owed_bundle)
    if session.model:  # A fork starts full, but only its first step says how large the window is.
        request.consider(scene, len(event.prompt))
    if event.human:
        offer.relevant_entries(scene)
