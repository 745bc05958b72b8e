"""Where one session's context over time falls on a chart. chart.svg.j2 draws it."""

from __future__ import annotations

from typing import NamedTuple

from memory_harness.session.log_format import LogRow

_SHORTEST_TIMED = 120  # Log times are in whole seconds, too coarse for a shorter session.

# Each has a shape of its own as well as a colour.
MARKS = {
    "said": ("You spoke", "M0 6 6-5H-6Z"),
    "request": ("Checkpoint requested", "M0-6 6 5H-6Z"),
    "checkpoint": ("Checkpoint", "M-5.5 0a5.5 5.5 0 1 0 11 0a5.5 5.5 0 1 0-11 0"),
    "compaction": ("Compaction", "M-5-5H5V5H-5Z"),
    "refusal": ("Refusal", "M0-7 7 0 0 7-7 0Z"),
}
_KINDS = {
    "said": "said",
    "request": "request",
    "checkpoint": "checkpoint",
    "compacted": "compaction",
    **dict.fromkeys(("refuse", "deny", "block", "defer", "rule:deny"), "refusal"),
}


def _positions(rows: list[LogRow]) -> tuple[list[float], str]:
    """Each row's share of the way across the chart, and what the axis measures."""
    times = [row.time.timestamp() for row in rows]
    span = max(times) - min(times)
    if span < _SHORTEST_TIMED:
        return [n / max(len(rows) - 1, 1) for n in range(len(rows))], "events in order"
    return [(moment - min(times)) / span for moment in times], "time, UTC"


class Point(NamedTuple):
    x: float
    y: float
    kind: str | None  # Of its mark, if it has one.
    row: LogRow


class Chart:
    width = 900
    height = 220
    left = 48
    right = 884
    top = 14
    bottom = 196

    def __init__(self, rows: list[LogRow], threshold: int, trigger: int) -> None:
        # A row has no tokens until the context has been measured.
        rows = [row for row in rows if row.tokens or row.verdict in _KINDS]
        self.threshold = threshold
        self.trigger = trigger
        self._most = max(trigger, threshold, *(row.tokens for row in rows), 1_000) * 1.08
        shares, self.axis = _positions(rows)
        self.points = [
            Point(self.x(share), self.y(row.tokens), _KINDS.get(row.verdict), row)
            for share, row in zip(shares, rows, strict=True)
        ]

    def x(self, share: float) -> float:
        return round(self.left + 8 + share * (self.right - self.left - 8), 1)

    def y(self, tokens: float) -> float:
        return round(self.bottom - tokens / self._most * (self.bottom - self.top), 1)
