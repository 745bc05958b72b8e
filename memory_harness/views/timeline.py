"""A session's journal in order, with what each compaction gave back and what it left out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from memory_harness.journal import listing
from memory_harness.journal.entry import IN_PART, Entry
from memory_harness.journal.listing import Row
from memory_harness.text import display


@dataclass(frozen=True)
class Moment:
    time: str
    what: str
    text: str = ""
    by_user: bool = False
    words: Sequence[tuple[str, str]] = ()  # At a giving back: each text's fate, and its opening.


def moments(journal: list[Entry]) -> list[Moment]:
    rows = {row.id: row for row in listing.rows(journal)}
    users_so_far: list[Row] = []
    shown = []
    # A second hook may have given back inherited words before the first had written them down.
    inherited_first = sorted(journal, key=lambda entry: not entry.origin)
    for entry in inherited_first:
        if row := rows.get(entry.id):
            shown.append(_moment_of(row))
            if row.by_user:
                users_so_far.append(row)
        elif entry.kind == "given":
            shown.append(_giving_back(entry, users_so_far))
    return shown


def _moment_of(row: Row) -> Moment:
    what = [row.kind]
    if row.state:
        what.append(row.state)
    if row.origin:
        what.append("inherited")
    text = row.text
    if row.by_user and row.about:
        text = f"{row.about} → {text}"
    elif row.kind in ("failed", "test"):
        text = f"{text}: {row.about}"
    return Moment(row.time, ", ".join(what), display.clip(text, 600), row.by_user)


def _giving_back(entry: Entry, users_rows: list[Row]) -> Moment:
    given = set(entry.text.split())
    words = [(_fate(row, given), display.clip(row.text, 160)) for row in users_rows]
    counts = Counter(fate for fate, _ in words)
    text = ", ".join(f"{counts[fate]} {fate}" for fate in ("whole", "in part", "left out"))
    return Moment(entry.time, f"given back ({entry.about})", text, words=words[-200:])


def _fate(row: Row, given: set[str]) -> str:
    if row.id in given:
        return "whole"
    return "in part" if row.id + IN_PART in given else "left out"
