"""Forgetting a text, a session or every journal, wherever the hooks have put it.

The journals say what is to go from the copies, so they go last. A run that is cut short can then
be repeated.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable
from dataclasses import dataclass

from memory_harness import hosts
from memory_harness.errors import Fault
from memory_harness.forgetting import holders, scrubbing
from memory_harness.forgetting.wanted import Wanted
from memory_harness.journal import choice, current, entries, sentences
from memory_harness.journal.entries import USERS_WORDS, Entry
from memory_harness.project.locations import find_root
from memory_harness.project.project import Project
from memory_harness.project.store import Store
from memory_harness.session import session as sessions
from memory_harness.session import trail
from memory_harness.session.session import Session
from memory_harness.state import kinds
from memory_harness.system import platform

_DISTINCTIVE = 20  # A shorter sentence, such as "yes", may stand in a checkpoint for its own sake.
_WAIT_SECONDS = 30


@dataclass
class Journal:
    store: Store
    session_id: str
    rows: list[Entry]


def checkouts(project: Project) -> list[Project]:
    """The project, and the same project in each other worktree."""
    roots = project.repository.other_worktrees() if project.repository else []
    return [project, *(Project(root) for root in roots if find_root(root) == root)]


class Forgetting:
    """With neither a session nor a text, every journal goes."""

    def __init__(self, projects: list[Project], session_id: str = "", text: str = "") -> None:
        self._session_id = session_id
        self._is_by_text = bool(text)
        self._projects = list(projects)
        self._journals = [
            Journal(project.store, name, current.read(project.store, name))
            for project in projects
            for name in _session_ids(project.store)
        ]
        self._follow_sessions()
        self._wanted = Wanted([text])
        own = (journal for journal in self._journals if journal.session_id == session_id)
        self._row_ids = {row.id for journal in own for row in journal.rows}
        doomed = {
            row.id: row
            for journal in self._journals
            for row in journal.rows
            if self._is_doomed(journal, row)
        }
        self.count = len(doomed)
        if not text:
            self._wanted = Wanted(part for row in doomed.values() for part in _distinctive(row))

    def _follow_sessions(self) -> None:
        """An agent that has gone on into another project has taken its journal along."""
        known = {project.root: project for project in self._projects}
        own_roots = set(known)
        for session_id in {journal.session_id for journal in self._journals}:
            root = trail.project_of(session_id)
            if root and root not in own_roots and find_root(root) == root:
                if root not in known:
                    known[root] = Project(root)
                store = known[root].store
                self._journals.append(Journal(store, session_id, current.read(store, session_id)))
        self._projects = list(known.values())

    def _is_doomed(self, journal: Journal, row: Entry) -> bool:
        if self._is_by_text:
            return bool(self._wanted.spans(row.text) or self._wanted.spans(row.about))
        is_forked = row.id in self._row_ids
        return is_forked or self._session_id in ("", journal.session_id, row.origin)

    def carry_out(self, name_holders: Callable[[list[str]], None]) -> None:
        """`name_holders` is given the memory files that hold the text too, if any do."""
        try:
            for project in self._projects:
                self._in_copies(project.store)
            if self._wanted:
                scrubbing.scrub(platform.data(trail.FAULT_LOG), None, self._wanted)
                if paths := holders.among(self._projects, self._wanted):
                    name_holders(paths)
            # The session that was named goes last of all, or a repeat would not find it.
            for journal in sorted(self._journals, key=lambda j: j.session_id == self._session_id):
                with sessions.lock(journal.store, journal.session_id, _WAIT_SECONDS):
                    self._in_journal(journal)
            for project in self._projects:  # A hook may have rebuilt them meanwhile.
                _drop_what_is_rebuilt(project.store)
        except (OSError, Fault) as error:
            cause = str(error).rstrip(".")
            raise Fault(
                f"Not all is forgotten yet: {cause}. Once that is mended, repeat this command."
            ) from None

    def _in_copies(self, store: Store) -> None:
        _drop_what_is_rebuilt(store)
        for name in store.everything() if self._wanted else ():
            kind = kinds.of(name)
            if kind is None or kind.text in ("fields", "whole"):
                with _lock_for(store, name):
                    scrubbing.scrub(store.path(name), kind, self._wanted)

    def _in_journal(self, journal: Journal) -> None:
        store, session_id = journal.store, journal.session_id
        kept = []
        for row in current.read(store, session_id):  # A hook may have added to it.
            if not self._is_doomed(journal, row):
                kept.append(row)
            elif self._is_by_text:
                about = self._wanted.taken_out_of(row.about)
                kept.append(row.changed(text=_without(row.text, self._wanted), about=about))
        # Written anew in any case: a damaged line, which no reader shows, may hold the text.
        path = store.path(entries.name_of(session_id))
        with scrubbing.keeping_its_age(path):
            if kept:
                entries.replace(store, session_id, kept)
            else:
                scrubbing.remove(path)
        _settle(store, session_id)


def _session_ids(store: Store) -> list[str]:
    names = (f"sessions/{name}" for name in store.names("sessions"))
    found = (name for name in names if kinds.of(name) in (kinds.SESSION, kinds.JOURNAL))
    return sorted({os.path.basename(name).partition(".")[0] for name in found})


def _distinctive(row: Entry) -> list[str]:
    """What of the row is to be taken out of other files too."""
    if row.kind in ("test", "failed"):
        names_something = any(not word.startswith("-") for word in row.text.split()[1:])
        return [row.text] if names_something else []
    if row.kind in (*USERS_WORDS, "plan", "reply") or row.kind.startswith("todo"):
        # A note that repeats a sentence often drops its full stop.
        cut = (sentence.text for sentence in sentences.cut(row.text))
        return [text.rstrip(".!。！") for text in cut if len(text.encode()) >= _DISTINCTIVE]
    return []


def _without(text: str, wanted: Wanted) -> str:
    """Whole sentences go: half a rule may say the opposite of the whole.

    So does a permission, which may have been for the job that is forgotten.
    """
    spans = wanted.spans(text)
    if not spans:
        return text
    kept = []
    for sentence in sentences.cut(text):
        is_hit = any(start < sentence.end and sentence.start < end for start, end in spans)
        if not (is_hit or sentence.grants):
            kept.append(sentence)
    return choice.joined(text, kept)


def _settle(store: Store, session_id: str) -> None:
    """Leave no other way for the words into the journal."""
    session = Session.load(store, session_id)
    if session is None:
        return
    before = session.whole()
    conversation = session.conversation
    conversation.requests_forgotten()
    # No hook will read the rest of a dead session's transcript, so every reader would.
    if session.host in hosts.NAMES and not session.is_live():
        place = (conversation.transcript, conversation.transcript_position)
        conversation.measured("", hosts.load(session.host).usage(*place))
    if session.whole() != before:
        with scrubbing.keeping_its_age(store.path(sessions.session_file(session_id))):
            session.save(store)


def _drop_what_is_rebuilt(store: Store) -> None:
    with store.lock("index", _WAIT_SECONDS):
        for name in store.everything():
            kind = kinds.of(name)
            if kind and kind.text == "rebuilt":
                scrubbing.remove(store.path(name))


def _lock_for(store: Store, name: str) -> contextlib.AbstractContextManager[object]:
    """Hooks read a session's files and write them back, and would undo the change."""
    if not name.startswith("sessions/"):
        return contextlib.nullcontext()
    return sessions.lock(store, os.path.basename(name).partition(".")[0], _WAIT_SECONDS)
