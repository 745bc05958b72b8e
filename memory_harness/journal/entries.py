"""A session's journal on disk: one JSON object a line, readable only by its owner.

Journals belong to the clone. One in a checkout's own state/ was written before the project had
git, or by an earlier release. It is read where it lies, until `gathering` has moved it.
"""

from __future__ import annotations

import json

from memory_harness.journal import erasing
from memory_harness.journal.entry import Entry
from memory_harness.project.project import Project
from memory_harness.state import store_files
from memory_harness.state.store import JOURNAL_BYTES, VERSION, Store
from memory_harness.system.files import OWNER_ONLY
from memory_harness.text.display import printable

SUFFIX = ".journal.jsonl"
MAX_BYTES = JOURNAL_BYTES
_DECODER = json.JSONDecoder(strict=False)


def name_of(session_id: str) -> str:
    return f"sessions/{session_id}{SUFFIX}"


def ids_in(store: Store) -> list[str]:
    return [name.removesuffix(SUFFIX) for name in store.names("sessions") if name.endswith(SUFFIX)]


def session_ids(project: Project) -> list[str]:
    """The one that was last written to comes first."""
    found = {
        session_id: store_files.modified(store, name_of(session_id))
        for store in stores_of(project)
        for session_id in ids_in(store)
    }
    return sorted(found, key=lambda session_id: -found[session_id])


def stores_of(project: Project) -> list[Store]:
    """Where a journal may lie, the older place first."""
    return list(dict.fromkeys([project.store, project.journals]))


def _as_line(entry: Entry) -> str:
    fields = {key: value for key, value in entry.stored().items() if value}
    return json.dumps({"version": VERSION, **fields}, separators=(",", ":"))


def _from_line(line: bytes) -> Entry | None:
    try:
        fields, _ = _DECODER.raw_decode(line.decode("utf-8", "replace").lstrip("\ufeff \t\r"))
    except (ValueError, RecursionError):
        return None
    if isinstance(fields, dict) and fields.get("version") == VERSION:
        if type(fields.get("ms")) is not int:  # The default, the clock, would reorder pages.
            fields["ms"] = 0
        entry = Entry().restore(fields)
        if b"\\ud" in line:  # Half of a surrogate pair cannot be encoded again.
            return entry.changed(text=printable(entry.text), about=printable(entry.about))
        return entry
    return None


def append(project: Project, session_id: str, entries: list[Entry]) -> bool:
    """Returns whether the journal has outgrown its bound."""
    if not entries:
        return False
    lines = "\n".join(map(_as_line, entries))
    return project.journals.append(name_of(session_id), lines, mode=OWNER_ONLY) > MAX_BYTES


def replace(project: Project, session_id: str, entries: list[Entry]) -> None:
    name = name_of(session_id)
    if entries:
        data = "".join(f"{_as_line(entry)}\n" for entry in entries).encode()
        project.journals.write_bytes(name, data, mode=OWNER_ONLY)
    for store in stores_of(project):
        is_rewritten = bool(entries) and store is project.journals
        if store.stamp(name) and not is_rewritten:
            store.remove(name)


def read(project: Project, session_id: str) -> list[Entry]:
    """Oldest first. A torn or damaged line costs only itself."""
    lines: list[bytes] = []
    for store in stores_of(project):
        lines = joined(lines, (store.read_bytes(name_of(session_id)) or b"").split(b"\n"))
    found = [entry for entry in map(_from_line, lines) if entry]
    found = erasing.applied(found)  # Journals were once stored with their marks.
    return found


def places(project: Project, session_id: str) -> dict[str, tuple[str, int]]:
    """The file and the line of each stored entry, by its id."""
    name = name_of(session_id)
    found = {}
    for store in stores_of(project):
        for number, line in enumerate((store.read_bytes(name) or b"").split(b"\n"), 1):
            if entry := _from_line(line):
                found[entry.id] = store.path(name), number
    return found


def joined(older: list[bytes], newer: list[bytes]) -> list[bytes]:
    """A move that was cut short leaves its lines in both places."""
    moved = set(newer)
    return [line for line in older if line not in moved] + newer


def has_its_own(journal: list[Entry]) -> bool:
    """Whether anything was said in the session, besides what it was told at its start."""
    return any(not entry.origin and entry.kind != "given" for entry in journal)
