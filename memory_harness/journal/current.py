"""A journal as it stands now, with what the host's transcript shows and no hook has yet read.

The hooks see a prompt before anyone knows whether it will reach the model. So all code that may
give a journal's words to a model reads them through this module.
"""

from __future__ import annotations

from memory_harness import hosts
from memory_harness.events import Host, JournalItem
from memory_harness.hosts import common
from memory_harness.journal import entries, erasing, writing
from memory_harness.journal.entry import TAKEN_BACK, Entry
from memory_harness.project.project import Project
from memory_harness.session import lookup
from memory_harness.session import session as sessions
from memory_harness.session.session import Session
from memory_harness.state import store_files
from memory_harness.system import files
from memory_harness.text import display

_LATELY = 20  # How many of the last entries may be in the unread part of the transcript too.


def for_session_id(project: Project, session_id: str) -> list[Entry]:
    session = lookup.anywhere(project, session_id)
    if session:
        return for_session(project, session)
    # Its transcript is not known, and a prompt that nothing followed may have been blocked.
    journal = entries.read(project, session_id)
    while journal and journal[-1].is_own_request and journal[-1].turn:
        journal.pop()
    return journal


def stamp(project: Project, session_id: str) -> str:
    """A value that changes whenever the journal or the transcript does."""
    session = lookup.anywhere(project, session_id)
    transcript = session.conversation.transcript if session else ""
    stamps = [store.stamp(entries.name_of(session_id)) for store in entries.stores_of(project)]
    return " ".join([*stamps, files.stamp(transcript)])


def for_session(project: Project, session: Session) -> list[Entry]:
    """The stored entries, amended by the transcript. Nothing is written."""
    conversation = session.conversation
    found = entries.read(project, session.id)
    if not (found and conversation.transcript and session.host in hosts.NAMES):
        return found
    host = hosts.load(session.host)
    event = common.event_between_hooks(host, session.id, session.folder, conversation.transcript)
    host.measure(event, conversation.bookmark("", after_step=False))
    if parent_transcript := conversation.journal.parent_transcript:
        event.for_journal += host.left_behind(event, parent_transcript) or []
    event.for_journal += never_sent(host, session, found)

    known = {(entry.kind, entry.text) for entry in found[-_LATELY:]}
    for heard in event.for_journal:
        for entry in writing.as_entries(heard.kind, heard):
            if entry.kind in TAKEN_BACK or (entry.kind, entry.text) not in known:
                found.append(entry)
    return erasing.applied(found)


def never_sent(
    host: Host, session: Session, journal: list[Entry], except_turn: str = ""
) -> list[JournalItem]:
    """A mark for each request of the last two turns that the model never had."""
    began = display.timestamp(session.started)  # What a fork inherits is not in its transcript.
    requests: list[JournalItem] = []
    replies = 0
    for entry in reversed(journal):
        if entry.kind == "reply":
            replies += 1
        if replies > 1 or entry.time < began:
            break
        if entry.is_own_request and entry.turn and entry.turn != except_turn:
            requests.insert(0, JournalItem(entry.kind, entry.text, entry.turn))
    if not requests:
        return []
    disowned = host.never_sent(session.conversation.transcript, requests)
    return [JournalItem("withdrawn", request.text, request.about) for request in disowned]


def settle(project: Project, session: Session) -> None:
    """Erase what the transcript disowns, for a session whose own hooks will not run again."""
    with sessions.lock(project.store, session.id, seconds=0.2):
        stored = entries.read(project, session.id)
        still_there = {entry.id for entry in for_session(project, session)}
        kept = [entry for entry in stored if entry.id in still_there]
        if len(kept) < len(stored):
            with store_files.keeping_its_age(project.journals.path(entries.name_of(session.id))):
                entries.replace(project, session.id, kept)
