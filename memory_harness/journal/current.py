"""A journal as it stands now, with what the host's transcript shows and no hook has yet read.

The hooks hear a prompt before anyone knows whether the model will. So whatever may reach a model
reads a journal through here.
"""

from __future__ import annotations

from memory_harness import hosts
from memory_harness.events import Heard
from memory_harness.hosts import common
from memory_harness.journal import entries, erasing, record
from memory_harness.journal.entries import TAKEN_BACK
from memory_harness.session.session import Session
from memory_harness.system import files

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
    event.heard += never_queued(host, conversation.transcript, found)

    known = {(entry.kind, entry.text) for entry in found[-_LATELY:]}
    for said in event.heard:
        for entry in record.as_entries(said.kind, said):
            if entry.kind in TAKEN_BACK or (entry.kind, entry.text) not in known:
                found.append(entry)
    return erasing.applied(found)


def never_queued(host: Host, transcript: str, found: list[Entry]) -> list[Heard]:
    """What was typed during the last turn, and is missing from the host's own queue."""
    typed: list[Entry] = []
    for entry in found:
        if entry.kind == "prompt":
            typed = []
        elif entry.kind == "queued":
            typed.append(entry)
    taken = host.queued_since(transcript, typed[0].turn) if typed else None
    if taken is None:
        return []
    texts = {entry.text for said in taken for entry in record.as_entries("queued", said)}
    missing = [entry for entry in typed if entry.text not in texts]
    # The host may spell a prompt otherwise than the hook did, as it does one with an image.
    unmatched = texts - {entry.text for entry in typed}
    if len(unmatched) >= len(missing):
        return []
    return [Heard("withdrawn", entry.text) for entry in missing]
