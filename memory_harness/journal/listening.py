"""Recording what was said in an event: the user's words, plans, todos, and what was taken back."""

from __future__ import annotations

from memory_harness.events import Event, JournalItem, Reply
from memory_harness.journal import writing
from memory_harness.journal.entry import USERS_WORDS, Entry
from memory_harness.messages import stop_messages
from memory_harness.project.project import Project
from memory_harness.session.notes import JournalNotes
from memory_harness.session.session import Session

# A subagent's prompts and todos are the agents' words, but these come from the user.
_KEPT_FROM_SUBAGENTS = ("answer", "rejection", "approval")


def record_words(project: Project, session: Session, event: Event, reply: Reply) -> bool:
    """Returns whether the event is a prompt whose words were recorded as the start of a turn."""
    notes = session.conversation.journal
    new = []
    if event.kind == "step" and notes.has_queued and not event.subagent:
        notes.queue_seen(waiting=False)
        new.append(Entry("delivered"))
    for heard in event.for_journal:
        if _is_worth_keeping(heard, event, notes):
            kind = _kind_of_entry(heard, event, session)
            new += writing.as_entries(kind, heard, event.turn_id)
            _update_notes(session, heard, kind, event.turn_id)
    if event.opened_by and notes.last_prompt_disowned_by(event.opened_by):
        new.append(Entry("withdrawn"))

    users_kinds = [entry.kind for entry in new if entry.kind in USERS_WORDS]
    if users_kinds:
        reply.log("said", " ".join(users_kinds))
    writing.append(project, session, new, reply)
    return event.kind == "prompt" and "prompt" in users_kinds


def _is_worth_keeping(heard: JournalItem, event: Event, notes: JournalNotes) -> bool:
    if event.subagent:
        return heard.kind in _KEPT_FROM_SUBAGENTS
    if heard.kind != "prompt":
        return True
    # A scheduled prompt and our own refusal come as bare text, like a prompt of the user's.
    return not (_is_our_refusal(heard.text) or notes.is_scheduled(heard.text))


def _is_our_refusal(prompt: str) -> bool:
    """Some hosts hand a refused stop back as a prompt, with nothing but its words to show that."""
    opens_like_one = prompt.startswith(stop_messages.BEFORE_STOP)
    return opens_like_one and stop_messages.AFTER_STOP in prompt[-200:]


def _kind_of_entry(heard: JournalItem, event: Event, session: Session) -> str:
    """A prompt that bears the id of the open turn was typed while the agent was at work."""
    is_same_turn = bool(event.turn_id) and event.turn_id == session.conversation.journal.turn_id
    if heard.kind == "prompt" and is_same_turn and session.turn.open:
        return "queued"
    return heard.kind


def _update_notes(session: Session, heard: JournalItem, kind: str, turn_id: str) -> None:
    notes = session.conversation.journal
    if kind == "queued":
        notes.queue_seen(waiting=True)
    if heard.kind == "prompt":
        notes.prompt_kept(heard.text)
        notes.doubts.doubt(turn_id, in_mid_turn=kind == "queued")
    elif heard.kind == "withdrawn":
        notes.prompt_withdrawn(heard.text)
    elif heard.kind == "rewound":
        notes.delivery.turn_rewound(heard.about, session.conversation.compactions)
