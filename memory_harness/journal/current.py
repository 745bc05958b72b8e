"""A journal as it stands now, with what the host's transcript shows and no hook has yet read.

The hooks hear a prompt before anyone knows whether the model will. So whatever may reach a model
reads a journal through here.
"""

from __future__ import annotations

from memory_harness import hosts
from memory_harness.events import Heard
from memory_harness.hosts import common
from memory_harness.journal import entries, erasing, record
from memory_harness.journal.entries import REQUESTS, TAKEN_BACK
from memory_harness.session import session as sessions
from memory_harness.session.session import Session
from memory_harness.system import files
from memory_harness.text import display

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Host
    from memory_harness.journal.entries import Entry
    from memory_harness.project.store import Store

_LATELY = 20


def read(store: Store, session_id: str) -> list[Entry]:
    session = Session.load(store, session_id)
    return of(store, session) if session else entries.read(store, session_id)


def stamp(store: Store, session_id: str) -> str:
    """Changes whenever what `read` gives may have."""
    session = Session.load(store, session_id)
    transcript = session.conversation.transcript if session else ""
    return f"{store.stamp(entries.name_of(session_id))} {files.stamp(transcript)}"


def of(store: Store, session: Session) -> list[Entry]:
    """This changes nothing."""
    conversation = session.conversation
    found = entries.read(store, session.id, conversation)
    if not (found and conversation.transcript and session.host in hosts.NAMES):
        return found
    host = hosts.load(session.host)
    event = common.between_hooks(host, session.id, session.folder, conversation.transcript)
    host.measure(event, conversation.bookmark("", after_step=False))
    if parent_transcript := conversation.journal.parent_transcript:
        event.heard += host.left_behind(event, parent_transcript) or []
    event.heard += never_sent(host, session, found)

    known = {(entry.kind, entry.text) for entry in found[-_LATELY:]}
    for said in event.heard:
        for entry in record.as_entries(said.kind, said):
            if entry.kind in TAKEN_BACK or (entry.kind, entry.text) not in known:
                found.append(entry)
    return erasing.applied(found)


def never_sent(host: Host, session: Session, found: list[Entry], but: str = "") -> list[Heard]:
    """Marks for the latest requests that the model never had, `but` for those of that turn."""
    began = display.timestamp(session.started)  # What a fork inherits is not in its transcript.
    requests = []
    answers = 0
    for entry in reversed(found):
        answers += entry.kind == "reply"
        if answers > 1 or entry.time < began:
            break
        if entry.kind in REQUESTS and entry.turn and not entry.origin:
            requests.append(Heard(entry.kind, entry.text, entry.turn))
    requests = [request for request in reversed(requests) if request.about != but]
    if not requests:
        return []
    disowned = host.never_sent(session.conversation.transcript, requests)
    return [Heard("withdrawn", request.text, request.about) for request in disowned]


def settle(store: Store, session: Session) -> None:
    """Write down what `of` gives, for a session whose own hooks will not run again."""
    with sessions.lock(store, session.id, seconds=0.2):
        stored = entries.read(store, session.id)
        still_there = {entry.id for entry in of(store, session)}
        kept = [entry for entry in stored if entry.id in still_there]
        if len(kept) < len(stored):
            entries.replace(store, session.id, kept)
