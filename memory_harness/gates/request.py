"""When to ask for a checkpoint."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Window


ROOM_BEFORE_TRIGGER = 15_000
LATE_TOKENS = 10_000
LAST_TOKENS = 5_000
MOST_REQUESTS = 5


def threshold(window: Window, percent: int) -> int:
    latest = max(window.trigger - ROOM_BEFORE_TRIGGER, window.trigger // 2)
    return min(window.size * percent // 100, latest)


def is_late(tokens: int, trigger: int) -> bool:
    return tokens >= trigger - LATE_TOKENS


def due(tokens: int, threshold: int, trigger: int, *, requests: int, heeded: bool) -> str:
    """Which request has come due: "first", "late" (if the session is stale) or neither."""
    if not requests:
        return "first" if tokens >= threshold else ""
    if requests == 1:
        return "late" if is_late(tokens, trigger) else ""
    # Here any step may be the last, and not every compaction can be deferred.
    last = tokens >= trigger - LAST_TOKENS
    return "late" if last and heeded and requests < MOST_REQUESTS else ""
