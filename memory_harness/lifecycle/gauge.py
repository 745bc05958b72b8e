"""The estimate of context in use, against the window at which the host compacts."""

from __future__ import annotations

import time

from memory_harness import fastjson
from memory_harness.errors import Fault
from memory_harness.events import Window
from memory_harness.state.session import Cycle

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Host, Usage
    from memory_harness.project import Project
    from memory_harness.scene import Scene

ROOM_BEFORE_TRIGGER = 15_000
TOLERANCE = 3_000
_SMALLEST_TRIGGER = 60_000
_SYSTEM_PROMPT_TOKENS = 15_000
_LAG_SECONDS = 0.3


def threshold(window: Window, percent: int) -> int:
    latest = max(window.trigger - ROOM_BEFORE_TRIGGER, window.trigger // 2)
    return min(window.size * percent // 100, latest)


def learned_key(host: Host, model: str, model_window: int) -> str:
    return f"{host.name} {model} {model_window}"


def window_in_force(project: Project, host: Host, model: str, model_window: int) -> Window:
    window = host.window(model, model_window, project.root)
    margin = window.size - window.trigger
    if size := project.config.gauge.window:
        trigger = size - min(margin, size // 3)
        return Window(size, trigger, "gauge.window in config.toml")
    known = fastjson.table(project.store.read("windows.json").get("models"))
    learned = fastjson.table(known.get(learned_key(host, model, model_window)))
    if not window.configured and (trigger := fastjson.count(learned.get("trigger"))):
        return Window(trigger + margin, trigger, fastjson.text(learned.get("source")))
    return window


def learn(scene: Scene, estimate: int, passed: int) -> None:
    """The host compacts at `estimate` and did not at `passed`. Keep that if it is a surprise."""
    session, project = scene.session, scene.project
    if estimate < _SMALLEST_TRIGGER or passed - TOLERANCE < session.trigger < estimate + TOLERANCE:
        return
    trigger = scene.host.window(session.model, session.model_window, project.root).trigger
    if passed - TOLERANCE < trigger < estimate + TOLERANCE:
        seen = 0
    else:
        seen = estimate if estimate < session.trigger else passed
    key = learned_key(scene.host, session.model, session.model_window)
    remember_trigger(project, key, seen, f"an earlier automatic compaction on {session.model}")


def remember_trigger(project: Project, key: str, trigger: int, source: str) -> None:
    try:
        with project.store.lock("windows"):
            known = fastjson.table(project.store.read("windows.json").get("models"))
            known[key] = {"trigger": trigger, "source": source}
            project.store.write("windows.json", {"models": known})
    except (OSError, Fault):
        pass  # Saving the session reports it.


def refresh_window(scene: Scene) -> None:
    session = scene.session
    window = window_in_force(scene.project, scene.host, session.model, session.model_window)
    session.window, session.trigger = window.size, window.trigger
    session.window_source = window.source
    session.threshold = threshold(window, scene.config.gauge.percent)


def read(scene: Scene, added_characters: int = 0) -> Usage:
    """Bring the session's count up to date. Only the transcript's new rows are looked at."""
    event, session = scene.event, scene.session
    known = event.transcript in ("", session.transcript)
    session.transcript = event.transcript or session.transcript
    usage = scene.host.usage(session.transcript, session.transcript_position if known else 0)
    session.transcript_position = usage.position
    if usage.compacted and not scene.host.announces_compaction and event.kind != "session-start":
        _reset_cycle(scene)
        session.owed_bundle = "compact"
        scene.snapshot("a compaction, noticed afterwards")
    cycle = session.cycle
    cycle.characters += added_characters
    # A row written late, after a compaction, still tells of the context before it.
    if usage.tokens is not None and not set(usage.calls) & set(session.compacted_calls):
        session.transcript_calls = usage.calls
        cycle.tokens, cycle.estimated = usage.tokens, not usage.tokens
        cycle.reported = True
    elif not cycle.reported and cycle.steps > 3:
        cycle.estimated = True
    if cycle.estimated:
        cycle.tokens = _SYSTEM_PROMPT_TOKENS + cycle.characters // 3

    # A transcript's name for a model can lack detail, so it never replaces one that it is part of.
    model = event.model or (session.model if usage.model in session.model else usage.model)
    size = event.model_window or usage.model_window
    size = size or (session.model_window if model == session.model else 0)
    if (model, size) != (session.model, session.model_window) or not session.window:
        session.model, session.model_window = model, size
        refresh_window(scene)
    return usage


def catch_up(scene: Scene) -> bool:
    """Wait for the last step's row, which can lag by 75 ms. False if it does not come."""
    session, deadline = scene.session, time.monotonic() + _LAG_SECONDS
    while True:
        read(scene)
        if set(session.last_calls) & set(session.transcript_calls):
            return not session.cycle.estimated
        if time.monotonic() > deadline:
            return False
        time.sleep(0.01)


def begin_cycle(scene: Scene) -> None:
    read(scene)  # Moves past the rows of the cycle that has ended.
    _reset_cycle(scene)


def _reset_cycle(scene: Scene) -> None:
    session = scene.session
    session.compacted_calls = session.last_calls
    session.cycle = Cycle()
    session.compactions += 1
