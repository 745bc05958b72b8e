"""A session's journal on disk: one JSON object a line, readable only by its owner."""

from __future__ import annotations

import json

from memory_harness.journal import erasing
from memory_harness.journal.entry import Entry
from memory_harness.state.store import JOURNAL_BYTES, VERSION, Store
from memory_harness.system.files import OWNER_ONLY

SUFFIX = ".journal.jsonl"
MAX_BYTES = JOURNAL_BYTES
_DECODER = json.JSONDecoder(strict=False)


def name_of(session_id: str) -> str:
    return f"sessions/{session_id}{SUFFIX}"


def session_ids(store: Store) -> list[str]:
    return [name.removesuffix(SUFFIX) for name in store.names("sessions") if name.endswith(SUFFIX)]


def _as_line(entry: Entry) -> str:
    fields = {key: value for key, value in entry.stored().items() if value}
    return json.dumps({"version": VERSION, **fields}, separators=(",", ":"))


def _from_line(line: bytes) -> Entry | None:
    try:
        fields, _ = _DECODER.raw_decode(line.decode("utf-8", "replace").lstrip("\ufeff \t\r"))
    except (ValueError, RecursionError):
        return None
    if isinstance(fields, dict) and fields.get("version") == VERSION:
        return Entry().restore(fields)
    return None


def append(store: Store, session_id: str, entries: list[Entry]) -> bool:
    """Returns whether the journal has outgrown its bound."""
    if not entries:
        return False
    lines = "\n".join(map(_as_line, entries))
    return store.append(name_of(session_id), lines, mode=OWNER_ONLY) > MAX_BYTES


def replace(store: Store, session_id: str, entries: list[Entry]) -> None:
    if not entries:
        store.remove(name_of(session_id))
        return
    data = "".join(f"{_as_line(entry)}\n" for entry in entries).encode()
    store.write_bytes(name_of(session_id), data, mode=OWNER_ONLY)


def read(store: Store, session_id: str) -> list[Entry]:
    """Oldest first. A torn or damaged line costs only itself."""
    lines = (store.read_bytes(name_of(session_id)) or b"").split(b"\n")
    found = [entry for entry in map(_from_line, lines) if entry]
    found = erasing.applied(found)  # Journals were once stored with their marks.
    return found
