"""A session's journal in order, with what each compaction gave back and what it left out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from memory_harness.journal import listing
from memory_harness.journal.entries import Entry
from memory_harness.journal.listing import Row
from memory_harness.text import display


@dataclass
class Moment:
    time: str
    what: str
    text: str = ""
    by_user: bool = False
    words: Sequence[tuple[str, str]] = ()  # Where it was given back: each one's fate, and opening.


def moments(found: list[Entry]) -> list[Moment]:
    rows = {row.id: row for row in listing.rows(found)}
    said: list[Row] = []
    shown = []
    # A second hook may have given back an inheritance before the first had written it down.
    for entry in sorted(found, key=lambda entry: not entry.origin):
        if row := rows.get(entry.id):
            said += [row] * row.by_user
            what = ", ".join(filter(None, (row.kind, row.state, "inherited" * bool(row.origin))))
            about = f"{row.about} → " * (row.by_user and bool(row.about))
            text = about + row.text + f": {row.about}" * (row.kind in ("failed", "test"))
            shown.append(Moment(row.time, what, display.clip(text, 600), row.by_user))
        elif entry.kind == "given":
            shown.append(_given(entry, said))
    return shown


def _given(entry: Entry, said: list[Row]) -> Moment:
    fates = {name.rstrip("~"): "in part" if "~" in name else "whole" for name in entry.text.split()}
    words = [(fates.get(row.id, "left out"), display.clip(row.text, 160)) for row in said]
    counts = Counter(fate for fate, _ in words)
    text = ", ".join(f"{counts[fate]} {fate}" for fate in ("whole", "in part", "left out"))
    return Moment(entry.time, f"given back ({entry.about})", text, words=words[-200:])
