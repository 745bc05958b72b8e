"""A journal as people read it."""

from __future__ import annotations

from pydantic import BaseModel

from memory_harness.errors import Fault
from memory_harness.journal import entries
from memory_harness.journal.entries import Entry
from memory_harness.journal.story import Story
from memory_harness.project.store import Store
from memory_harness.session import session as sessions
from memory_harness.system import files
from memory_harness.text import display

_OTHERS = ("plan", "todos", "todo", "reply", "interrupted", "failed", "passed", "test")


class Row(BaseModel):
    id: str
    time: str
    kind: str
    text: str
    about: str
    state: str
    origin: str
    by_user: bool


def _with_journals(store: Store) -> list[str]:
    """Latest first."""
    recent = [s.id for s in sessions.recent(store) if s.conversation.first_request]
    newest = (name.partition(".")[0] for _, name in files.newest_first(store.path("sessions/")))
    kept = {*entries.session_ids(store), *recent}
    return [session_id for session_id in dict.fromkeys(newest) if session_id in kept]


def latest(store: Store) -> str | None:
    """The calling agent's session, or else the last that has a journal."""
    caller = sessions.calling(store)
    return caller.id if caller else next(iter(_with_journals(store)), None)


def find(stores: list[Store], wanted: str) -> str:
    """The session with this id, or the start of it."""
    known = list(dict.fromkeys(name for store in stores for name in _with_journals(store)))
    exact = [name for name in known if name == sessions.safe_id(wanted)]
    found = exact or [name for name in known if wanted and name.startswith(wanted)]
    if len(found) != 1:
        cause = f"{len(found)} journals have" if found else "No journal has"
        listed = display.path_list(found or known, 8) or "none"
        raise Fault(f"{cause} a session id that begins with {wanted!r}. Latest first: {listed}.")
    return found[0]


def rows(found: list[Entry]) -> list[Row]:
    """Without the journal's own marks, and without words that were taken back."""
    said = {words.entry.id: words for words in Story(found).words}
    listed = []
    for entry in found:
        words = said.get(entry.id)
        if words or (entry.kind in _OTHERS and (entry.text or entry.kind == "interrupted")):
            state = words.state if words else ""
            fields = (
                entry.stored() | {"about": words.in_reply_to} if words and state else entry.stored()
            )
            listed.append(Row(**fields, state=state, by_user=bool(words)))
    return listed
