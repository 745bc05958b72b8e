"""A journal as people read it."""

from __future__ import annotations

from pydantic import BaseModel

from memory_harness.errors import Fault
from memory_harness.journal import entries
from memory_harness.journal.entry import Entry
from memory_harness.journal.story import Story
from memory_harness.project.project import Project
from memory_harness.session import lookup
from memory_harness.session import session as sessions
from memory_harness.text import display

_AGENTS_KINDS = ("plan", "todos", "todo", "reply", "failed", "passed", "test")


class Row(BaseModel):
    id: str
    time: str
    kind: str
    text: str
    about: str
    state: str
    origin: str
    by_user: bool


def _with_journals(project: Project) -> list[str]:
    lookup.recent(project.store)  # A session from before there were journals gets one on load.
    return entries.session_ids(project)


def latest(project: Project) -> str | None:
    """The calling agent's session, or else the last that has a journal."""
    caller = lookup.calling(project.store)
    return caller.id if caller else next(iter(_with_journals(project)), None)


def find_session_id(projects: list[Project], wanted: str) -> str:
    """The session with this id, or the start of it."""
    known = list(dict.fromkeys(name for project in projects for name in _with_journals(project)))
    if sessions.safe_id(wanted) in known:
        return sessions.safe_id(wanted)
    matching = [name for name in known if wanted and name.startswith(wanted)]
    if len(matching) == 1:
        return matching[0]
    cause = f"{len(matching)} journals have" if matching else "No journal has"
    listed = display.path_list(matching or known, 8) or "none"
    raise Fault(f"{cause} a session id that begins with {wanted!r}. Latest first: {listed}.")


def rows(journal: list[Entry]) -> list[Row]:
    """Without the entries that only serve the journal's own bookkeeping."""
    users_words = {words.entry.id: words for words in Story(journal).words}
    listed = []
    for entry in journal:
        fields = entry.stored()
        if words := users_words.get(entry.id):
            if words.is_request:
                fields["about"] = words.in_reply_to
            listed.append(Row(**fields, state=words.state, by_user=True))
        elif entry.kind == "interrupted" or (entry.kind in _AGENTS_KINDS and entry.text):
            listed.append(Row(**fields, state="", by_user=False))
    return listed
