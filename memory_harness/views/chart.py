"""One session's context over time, as inline SVG."""

from __future__ import annotations

import datetime
from html import escape

from memory_harness.session.log_format import LogRow

_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 900, 220, 48, 16, 14, 24
_SHORTEST_TIMED = 120  # Log times are in whole seconds, too coarse for a shorter session.

# Each has a shape of its own as well as a colour.
MARKS = {
    "request": ("Checkpoint requested", "M0-6 6 5H-6Z"),
    "checkpoint": ("Checkpoint", "M-5.5 0a5.5 5.5 0 1 0 11 0a5.5 5.5 0 1 0-11 0"),
    "compaction": ("Compaction", "M-5-5H5V5H-5Z"),
    "refusal": ("Refusal", "M0-7 7 0 0 7-7 0Z"),
}
_KINDS = {
    "request": "request",
    "checkpoint": "checkpoint",
    "compacted": "compaction",
    **dict.fromkeys(("refuse", "deny", "block", "defer"), "refusal"),
}


def legend() -> str:
    keys = (
        f'<span><svg viewBox="-8 -8 16 16"><path class="{kind}" d="{shape}"/></svg>{name}</span>'
        for kind, (name, shape) in MARKS.items()
    )
    return f'<p class="legend">{"".join(keys)}</p>'


def _positions(rows: list[LogRow]) -> tuple[list[float], str]:
    times = [row.time.timestamp() for row in rows]
    span = max(times) - min(times)
    if span < _SHORTEST_TIMED:
        return [n / max(len(rows) - 1, 1) for n in range(len(rows))], "events in order"
    return [(moment - min(times)) / span for moment in times], "time, UTC"


def _clock(moment: datetime.datetime) -> str:
    return moment.strftime("%b %d %H:%M:%S")


def draw(rows: list[LogRow], threshold: int, trigger: int) -> str:
    rows = [row for row in rows if row.tokens or row.verdict in _KINDS]  # 0: not yet measured.
    top = max(trigger, threshold, *(row.tokens for row in rows), 1_000) * 1.08
    shares, axis = _positions(rows)
    xs = [round(_LEFT + 8 + share * (_WIDTH - _LEFT - _RIGHT - 8), 1) for share in shares]

    def y(tokens: float) -> float:
        return round(_HEIGHT - _BOTTOM - tokens / top * (_HEIGHT - _TOP - _BOTTOM), 1)

    def level(kind: str, tokens: int, label: str) -> str:
        return (
            f'<path class="{kind}" d="M{_LEFT} {y(tokens)}H{_WIDTH - _RIGHT}"/>'
            f'<text x="{_LEFT - 6}" y="{y(tokens) + 4}" text-anchor="end">{tokens // 1000}k</text>'
            f'<text x="{_LEFT + 6}" y="{y(tokens) - 5}">{label}</text>'
        )

    parts = [level("axis", 0, "")]
    parts += [level("level threshold", threshold, "threshold")] * bool(threshold)
    parts += [level("level", trigger, "host compacts")] * bool(trigger)
    points = " ".join(f"{x},{y(row.tokens)}" for x, row in zip(xs, rows, strict=True))
    parts.append(f'<polygon class="area" points="{xs[0]},{y(0)} {points} {xs[-1]},{y(0)}"/>')
    parts.append(f'<polyline class="context" points="{points}"/>')
    for x, row in zip(xs, rows, strict=True):
        if kind := _KINDS.get(row.verdict):
            name, shape = MARKS[kind]
            tip = escape(f"{name} at {row.tokens:,} tokens ({row.event}): {row.reason}")
            place = f"translate({x} {y(row.tokens)})"
            parts.append(
                f'<path class="mark {kind}" transform="{place}" d="{shape}">'
                f"<title>{tip}</title></path>"
            )
    ends = ((_LEFT, "start", _clock(rows[0].time)), (_WIDTH - _RIGHT, "end", _clock(rows[-1].time)))
    for x, anchor, label in (*ends, (_WIDTH // 2, "middle", axis)):
        parts.append(f'<text x="{x}" y="{_HEIGHT - 4}" text-anchor="{anchor}">{label}</text>')
    opening = (
        f'<svg class="chart" viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="Context">'
    )
    return f"{opening}{''.join(parts)}</svg>"
