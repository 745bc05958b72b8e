"""Taking out of a journal what the model was never told, or no longer has."""

from __future__ import annotations

from memory_harness.journal.entry import REQUESTS, TAKEN_BACK, Entry

_ENDS_OF_A_TURN = ("reply", "interrupted")


def applied(entries: list[Entry]) -> list[Entry]:
    """Each mark takes out the entries that it means, and is dropped with them."""
    kept: list[Entry] = []
    for entry in entries:
        if entry.kind == "reworded":
            kept = _reworded(kept, entry)
        elif entry.kind in TAKEN_BACK:
            erased = _erased_by(kept, entry)
            kept = [other for other in kept if other not in erased]
        else:
            kept.append(entry)
    return kept


def _erased_by(entries: list[Entry], mark: Entry) -> list[Entry]:
    if mark.kind == "rewound":
        return _rewound(entries, mark)
    if mark.kind == "rewound-from":
        start = _place_of_request(entries, mark)
        return [] if start is None else entries[start:]
    if mark.kind == "rewound-since":
        return _rewound_since(entries, mark.about)
    if mark.kind == "blocked":
        return _blocked(entries, mark)
    return _withdrawn(entries, mark)


def _reworded(entries: list[Entry], mark: Entry) -> list[Entry]:
    """It means the last request of the mark's turn, or the very last if it names no turn."""
    for request in reversed(entries):
        if request.is_own_request and mark.about in ("", request.turn):
            reworded = request.changed(text=mark.text)
            return [reworded if entry is request else entry for entry in entries]
    return entries


def _withdrawn(entries: list[Entry], mark: Entry) -> list[Entry]:
    for entry in reversed(entries):
        is_meant = mark.text in ("", entry.text) and mark.about in ("", entry.turn)
        if is_meant and entry.kind in (*REQUESTS, "rejection"):
            return [entry]
    return []


def _blocked(entries: list[Entry], mark: Entry) -> list[Entry]:
    """The host may leave the text out. Then it is the last request of an unended turn."""
    end = len(entries)
    if mark.about:
        end = next((at for at, entry in enumerate(entries) if entry.turn == mark.about), end)
    unheard = []
    for entry in reversed(entries[:end]):
        if entry.kind in _ENDS_OF_A_TURN or entry.origin:
            break
        if entry.kind in REQUESTS:
            unheard.append(entry)
    if mark.text:
        return [entry for entry in unheard if entry.text == mark.text][:1]
    return unheard[:1]


def _rewound(entries: list[Entry], mark: Entry) -> list[Entry]:
    """The request, and all that came of it."""
    start = _place_of_request(entries, mark)
    if start is None:
        return []
    end = start + 1
    while end < len(entries) and entries[end].kind != "prompt":
        end += 1
    # A compaction straight after the rewind comes before the entry that shows it.
    if entries[end - 1].kind == "compact" and end - 1 > start:
        end -= 1
    return entries[start:end]


def _rewound_since(entries: list[Entry], since: str) -> list[Entry]:
    for at, entry in enumerate(entries):
        time, _, name = entry.turn.partition(" ")
        is_later = time.isdecimal() and since.isdecimal() and int(time) >= int(since)
        if entry.is_own_request and (is_later or name == since):
            return entries[at:]
    return []


def _place_of_request(entries: list[Entry], mark: Entry) -> int | None:
    """The turn comes before the text, because the user often sends the same words again."""
    requests = [(at, entry) for at, entry in enumerate(entries) if entry.is_own_request]
    for at, entry in requests:
        if mark.about and entry.turn == mark.about and entry.kind == "prompt":
            return at
    for at, entry in reversed(requests):
        # A queued request bears the id of the turn before its own, so its id rules out nothing.
        is_of_another_turn = bool(mark.about and entry.turn) and entry.kind == "prompt"
        if entry.text == mark.text and not is_of_another_turn:
            return at
    return None
