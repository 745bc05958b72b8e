"""When the compaction of a stale session may be refused."""

from __future__ import annotations

from memory_harness.events import Window

TOLERANCE = 3_000


def may_defer(estimate: int | None, window: Window, *, answered: bool, left: int) -> bool:
    """Whether a blocked automatic compaction is provably survivable.

    The fatal cases (at the hard stop, or after a too-long error) send the same payload as the
    harmless one, and after them the model never gets another turn. Only the count tells them apart.
    """
    if estimate is None or not answered or left <= 0:
        return False
    return window.trigger - TOLERANCE <= estimate <= window.hard_stop - TOLERANCE


def is_second_try(last_event: str, now: float, until: float) -> bool:
    """A user who repeats a blocked manual compaction at once means it."""
    return last_event == "pre-compact" and now < until
