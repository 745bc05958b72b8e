"""Forgetting a text, a session or every journal, wherever the hooks have put it.

The journals tell which sentences have to be taken out of the other files, so they are changed last.
A run that is cut short can then be repeated.
"""

import contextlib
import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from memory_harness import hosts
from memory_harness.errors import Fault
from memory_harness.forgetting import holders, kept_rules, scrubbing
from memory_harness.forgetting.scrubbing import Texts
from memory_harness.forgetting.wanted import Wanted
from memory_harness.journal import choice, current, entries, forgotten, sentences
from memory_harness.journal.entry import REQUESTS, USERS_WORDS, Entry
from memory_harness.project.locations import find_root
from memory_harness.project.project import Project
from memory_harness.session import lookup, trail
from memory_harness.session import session as sessions
from memory_harness.session.session import Session
from memory_harness.state import history, kinds, store_files
from memory_harness.state.store import Store
from memory_harness.state.upgrade import old_sessions
from memory_harness.system import files, platform

# In bytes. A shorter sentence, such as "yes", may stand in a checkpoint for its own sake.
_DISTINCTIVE = 20
_WAIT_SECONDS = 30


@dataclass
class Journal:
    project: Project
    session_id: str
    rows: list[Entry]


def checkouts(project: Project) -> list[Project]:
    """The project, and the same project in each other worktree."""
    return [project, *map(Project, project.other_worktrees())]


class Forgetting:
    """With neither a session nor a text, every journal goes."""

    def __init__(self, projects: list[Project], session_id: str = "", text: str = "") -> None:
        self._session_id = session_id
        self._projects = list(projects)
        self._journals = [
            Journal(project, name, current.for_session_id(project, name))
            for project in projects
            for name in _session_ids(project, with_the_clones=project is projects[0])
        ]
        self._follow_sessions()
        self._matching = Wanted([text])
        doomed = {
            row.id: row
            for journal in self._journals
            for row in journal.rows
            if self._is_doomed(journal, row)
        }
        self.count = len(doomed)
        if text:
            self._texts = Texts(self._matching, Wanted([]))
        else:
            self._texts = self._texts_of(doomed.values())

    def _texts_of(self, rows: Iterable[Entry]) -> Texts:
        """What to take out of the other files. Words that a session only inherited stay there."""
        words = []
        commands = []
        for row in rows:
            if self._session_id and not self._is_its_own(row):
                continue
            words += _distinctive(row)
            if row.kind in ("test", "failed") and _names_something(row.text):
                commands.append(row.text)
        return Texts(Wanted(words), Wanted(commands))

    def _follow_sessions(self) -> None:
        """An agent that has gone on into another project has taken its journal along."""
        known = {project.root: project for project in self._projects}
        own_roots = set(known)
        for session_id in {journal.session_id for journal in self._journals}:
            for root in trail.projects_of(session_id):
                if root in own_roots or find_root(root) != root:
                    continue
                if root not in known:
                    known[root] = Project(root)
                rows = current.for_session_id(known[root], session_id)
                self._journals.append(Journal(known[root], session_id, rows))
        self._projects = list(known.values())

    def _is_doomed(self, journal: Journal, row: Entry) -> bool:
        if self._matching:
            return bool(self._matching.spans(row.text) or self._matching.spans(row.about))
        if not self._session_id:
            return True
        return self._session_id in (journal.session_id, row.origin, row.copied_from)

    def _is_its_own(self, row: Entry) -> bool:
        author = row.origin or row.copied_from
        return not author or author == self._session_id

    def carry_out(self, name_holders: Callable[[dict[str, list[str]]], None]) -> None:
        """`name_holders` is given the memory files that hold the text too, if any do."""
        try:
            for project in self._projects:
                forgotten.note(project, self._sessions_that_lose_words(project))
                kept_rules.forget_outdated(project, self._texts.words)
                self._in_copies(project.store)
                _drop_what_is_rebuilt(project.journals)
            scrubbing.scrub(platform.data(trail.FAULT_LOG), None, self._texts)
            if found := holders.files_holding(self._projects, self._texts.words):
                name_holders(found)
            # The session that was named goes last of all, or a repeat would not find it.
            for journal in sorted(self._journals, key=lambda j: j.session_id == self._session_id):
                store = lookup.store_of(journal.project, journal.session_id)
                with sessions.lock(store, journal.session_id, _WAIT_SECONDS):
                    self._in_journal(journal)
            for project in self._projects:  # A hook may have rebuilt them meanwhile.
                _drop_what_is_rebuilt(project.store)
        except (OSError, Fault) as error:
            cause = str(error).rstrip(".")
            raise Fault(
                f"Not all is forgotten yet: {cause}. Once that is mended, repeat this command."
            ) from None

    def _sessions_that_lose_words(self, project: Project) -> list[str]:
        """Also those in which the words were first said, whose journals may have expired."""
        found = set()
        for journal in self._journals:
            for row in journal.rows:
                if journal.project is project and self._is_doomed(journal, row):
                    found.add(journal.session_id)
                    if not self._session_id:
                        found.add(row.origin or row.copied_from)
        return sorted(found - {""})

    def _in_copies(self, store: Store) -> None:
        history.bring_up_to_date(store)  # Otherwise a hook might move files meanwhile.
        _drop_what_is_rebuilt(store)
        for name in store_files.everything(store):
            kind = kinds.kind_of(name)
            if kind is None or kind.text in ("fields", "whole"):
                with _lock_for(store, name):
                    scrubbing.scrub(store.path(name), kind, self._texts)

    def _in_journal(self, journal: Journal) -> None:
        project = journal.project
        session_id = journal.session_id
        old_sessions.finish_moving_requests(project.store, session_id)
        paths = [store.path(entries.name_of(session_id)) for store in entries.stores_of(project)]
        for path in paths:
            files.read(path, follow=False, most=sys.maxsize)  # This fails if it cannot be read.
        stored = {row.id for row in entries.read(project, session_id)}
        rows = current.for_session_id(project, session_id)  # A hook may have added to it.
        kept = []
        for row in rows:
            if not self._is_doomed(journal, row):
                kept.append(row)
            elif self._matching:
                kept += _left_of(row, self._matching)
        # Written anew in any case: a damaged line, which no reader shows, may hold the text.
        if kept:
            with store_files.keeping_its_age(paths.pop()):
                entries.replace(project, session_id, kept)
        for path in paths:
            scrubbing.remove(path)
        if any(row.id not in stored for row in rows):
            _skip_unread_transcript(lookup.store_of(project, session_id), session_id)


def _session_ids(project: Project, *, with_the_clones: bool) -> list[str]:
    """Those of this checkout, and if asked, all others that have a journal in the clone."""
    names = (f"sessions/{name}" for name in project.store.names("sessions"))
    found = (name for name in names if kinds.kind_of(name) in (kinds.SESSION, kinds.JOURNAL))
    ids = {os.path.basename(name).partition(".")[0] for name in found}
    if with_the_clones:
        ids.update(entries.session_ids(project))
    return sorted(ids)


def _names_something(command: str) -> bool:
    """A bare `pytest -q` tells nothing of the user, so it may stay."""
    return any(not word.startswith("-") for word in command.split()[1:])


def _distinctive(row: Entry) -> list[str]:
    """The row's sentences that are to be taken out of other files too."""
    if row.kind not in (*USERS_WORDS, "plan", "reply", "todo", "todos", "todo-renamed"):
        return []
    cut = (sentence.text for sentence in sentences.cut(row.text))
    # A note that repeats a sentence often drops its full stop.
    return [text.rstrip(".!。！") for text in cut if len(text.encode()) >= _DISTINCTIVE]


def _left_of(row: Entry, wanted: Wanted) -> list[Entry]:
    """Whole sentences go: half a rule may say the opposite of the whole."""
    row = row.changed(about=wanted.taken_out_of(row.about))
    spans = wanted.spans(row.text)
    if not spans:
        return [row]
    if row.kind in ("test", "failed", "passed", "todo", "todo-renamed", "given"):
        return []
    if row.kind == "todos":
        lines = (line for line in row.text.split("\n") if not wanted.spans(line))
        return [row.changed(text="\n".join(lines))]
    kept = []
    for sentence in sentences.cut(row.text):
        if not any(start < sentence.end and sentence.start < end for start, end in spans):
            kept.append(sentence)
    # An emptied request keeps its row, or its answer would seem to belong to the request before.
    nothing_left = sentences.GAP if row.kind in REQUESTS else ""
    return [row.changed(text=choice.joined_with_gaps(row.text, kept) or nothing_left)]


def _skip_unread_transcript(store: Store, session_id: str) -> None:
    """The next hook would otherwise read the forgotten words from it again."""
    session = Session.load(store, session_id)
    if session is None or session.host not in hosts.NAMES:
        return
    before = session.stored()
    conversation = session.conversation
    host = hosts.load(session.host)
    conversation.measured("", host.usage(conversation.transcript, conversation.transcript_position))
    if session.stored() != before:
        with store_files.keeping_its_age(store.path(sessions.session_file(session_id))):
            session.save(store)


def _drop_what_is_rebuilt(store: Store) -> None:
    with store.lock("index", _WAIT_SECONDS):
        for name in store_files.everything(store):
            kind = kinds.kind_of(name)
            if kind and kind.text == "rebuilt":
                scrubbing.remove(store.path(name))


def _lock_for(store: Store, name: str) -> contextlib.AbstractContextManager[object]:
    """Hooks read a session's files and write them back, and would undo the change."""
    if not name.startswith("sessions/"):
        return contextlib.nullcontext()
    return sessions.lock(store, os.path.basename(name).partition(".")[0], _WAIT_SECONDS)
