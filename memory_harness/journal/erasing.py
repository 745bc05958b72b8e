"""Taking out of a journal's rows what the model was never told, or holds no longer."""

from __future__ import annotations

from memory_harness.journal.entries import REQUESTS, TAKEN_BACK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.journal.entries import Entry

_ENDS_OF_A_TURN = ("reply", "interrupted")


def applied(rows: list[Entry]) -> list[Entry]:
    """Each mark takes out the rows that it means, and goes with them."""
    kept: list[Entry] = []
    for row in rows:
        if row.kind not in TAKEN_BACK:
            kept.append(row)
            continue
        if row.kind == "reworded":
            kept = _reworded(kept, row)
            continue
        if row.kind == "rewound":
            doomed = _rewound(kept, row)
        elif row.kind == "rewound-from":
            start = _place_of_request(kept, row)
            doomed = [] if start is None else kept[start:]
        elif row.kind == "blocked":
            doomed = _blocked(kept, row)
        else:
            doomed = _withdrawn(kept, row)
        if doomed:
            kept = [other for other in kept if other not in doomed]
    return kept


def _reworded(rows: list[Entry], mark: Entry) -> list[Entry]:
    requests = [row for row in rows if row.kind in REQUESTS and not row.origin]
    meant = [row for row in requests if mark.about in ("", row.turn)][-1:]
    return [row.changed(text=mark.text) if row in meant else row for row in rows]


def _withdrawn(rows: list[Entry], mark: Entry) -> list[Entry]:
    for row in reversed(rows):
        is_meant = mark.text in ("", row.text) and mark.about in ("", row.turn)
        if is_meant and row.kind in (*REQUESTS, "rejection"):
            return [row]
    return []


def _blocked(rows: list[Entry], mark: Entry) -> list[Entry]:
    """The host may leave the text out. Then it is the last request of an unended turn."""
    end = len(rows)
    if mark.about:
        end = next((at for at, row in enumerate(rows) if row.turn == mark.about), end)
    unheard = []
    for row in reversed(rows[:end]):
        if row.kind in _ENDS_OF_A_TURN or row.origin:
            break
        if row.kind in REQUESTS:
            unheard.append(row)
    if mark.text:
        return [row for row in unheard if row.text == mark.text][:1]
    return unheard[:1]


def _rewound(rows: list[Entry], mark: Entry) -> list[Entry]:
    """The request, and all that came of it."""
    start = _place_of_request(rows, mark)
    if start is None:
        return []
    end = start + 1
    while end < len(rows) and rows[end].kind != "prompt":
        end += 1
    # A compaction straight after the rewind comes before the row that shows it.
    if rows[end - 1].kind == "compact" and end - 1 > start:
        end -= 1
    return rows[start:end]


def _place_of_request(rows: list[Entry], mark: Entry) -> int | None:
    """The turn comes before the text, because the user often sends the same words again."""
    requests = [(at, row) for at, row in enumerate(rows) if row.kind in REQUESTS and not row.origin]
    for at, row in requests:
        if mark.about and row.turn == mark.about and row.kind == "prompt":
            return at
    for at, row in reversed(requests):
        # One that was typed during the last answer bears the id of the turn before its own.
        is_of_another_turn = bool(mark.about and row.turn) and row.kind == "prompt"
        if row.text == mark.text and not is_of_another_turn:
            return at
    return None
