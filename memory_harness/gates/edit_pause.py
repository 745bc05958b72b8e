"""When to pause the edits of a stale session that was asked for a checkpoint."""

from __future__ import annotations

# Steps are counted by another hook. This bounds the pause even if that one never runs.
MOST_DENIALS = 20


def pause_is_due(*, asked: bool, grace_left: int, pause_left: int, denials: int) -> bool:
    grace_is_over = grace_left <= 0
    pause_lasts = pause_left > 0 and denials < MOST_DENIALS
    return asked and grace_is_over and pause_lasts
