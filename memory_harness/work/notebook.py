"""A session's notes, in a file that only grows. Writing to it needs the session's lock."""

from __future__ import annotations

from memory_harness.state.store import NOTES_BYTES
from memory_harness.text import fastjson
from memory_harness.work.note import Note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session
    from memory_harness.state.store import Store

MAX_BYTES = NOTES_BYTES


def name_of(session_id: str) -> str:
    return f"sessions/{session_id}.notes.jsonl"


def append(store: Store, session_id: str, note: Note) -> None:
    filled = {key: value for key, value in note.stored().items() if value}
    store.append(name_of(session_id), fastjson.dumps(filled))


def record(project: Project, session: Session, note: Note, watched: dict[str, str]) -> None:
    """Append the note, and have the turn watch those files by their new marks."""
    append(project.store, session.id, note)
    session.turn.noted(note.edited, watched, ran_shell=bool(note.reach))


def read(store: Store, session_id: str, position: int) -> tuple[list[Note], int]:
    """The notes from that byte on, and where the next will begin."""
    data = store.read_bytes(name_of(session_id)) or b""
    if position > len(data):  # The file has been removed, and begun again.
        position = 0
    rows = map(fastjson.load_object, data[position:].splitlines())
    return [Note().restore(row) for row in rows if row], len(data)
