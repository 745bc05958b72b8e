"""What every event of the main agent tells, whatever its kind. The session is locked."""

from __future__ import annotations

from memory_harness.events import BUNDLE_NAME
from memory_harness.journal import record
from memory_harness.session import gauge
from memory_harness.session.session import Session, safe_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event, Reply
    from memory_harness.project.project import Project
    from memory_harness.session.conversation import Conversation


def take_in(project: Project, session: Session, event: Event, reply: Reply) -> bool:
    """Returns whether the event shows a compaction of which the host gave no word."""
    conversation = session.conversation
    session.event_began(event)
    if event.subagent:
        if event.kind == "step":
            record.record_event(project, session, event, reply)
            _note_declined_commit(session, event, reply)
        return False
    if event.kind in ("session-start", "prompt"):
        conversation.journal.saving_seen(is_saved=event.host.saves_session(event))
    _follow_parent(project, session, event)
    if event.kind in ("pre-tool", "pre-call"):
        return False
    after_step = session.last_event == "step"
    event.host.measure(event, conversation.bookmark(event.transcript, after_step=after_step))
    if event.contexts_left is not None:
        _check_bundle(conversation, event, event.contexts_left)
    if event.updates_lost and conversation.has_had_updates:
        conversation.owe_whole_bundle()
    if event.bundle_lost:
        conversation.owe_bundle("startup")
    record.record_event(project, session, event, reply)
    _note_declined_commit(session, event, reply)
    added = len(event.prompt) + len(event.message)
    if event.kind == "step":
        conversation.stepped(event.calls)
        added = sum(len(call.request) + len(call.result) for call in event.calls)
    return gauge.update(project, event, conversation, added)


def _check_bundle(conversation: Conversation, event: Event, contexts: list[str]) -> None:
    """The bundle and each update travel with a message, and go when the host drops that."""
    from memory_harness.bundle import resumed

    if not any(BUNDLE_NAME in context for context in contexts):
        event.bundle_lost = True
    elif not resumed.are_all_in(conversation.given_in, contexts):
        conversation.owe_whole_bundle()


def _note_declined_commit(session: Session, event: Event, reply: Reply) -> None:
    if not event.declined:
        return
    from memory_harness.calls import reading
    from memory_harness.messages import commit_messages

    if any(map(reading.asks_to_commit, event.declined)):
        session.conversation.ban_commits(commit_messages.COMMIT_DECLINED, declined=True)
        session.turn.commit_declined()
        reply.log("no commit", commit_messages.COMMIT_DECLINED)


def _follow_parent(project: Project, session: Session, event: Event) -> None:
    """A fork inherits its parent's conversation. Some hosts call its start a resume."""
    conversation = session.conversation
    is_fresh = event.source in ("startup", "clear", "compact")
    begins = event.kind == "session-start" and not is_fresh and not session.turn.number
    if not (begins or conversation.seeks_parent):
        return
    parent_id = event.host.parent_of(event)
    if parent_id:
        _inherit(project, session, event, safe_id(parent_id))
    # Claude Code may show the parent only once the model has been asked.
    may_show_later = (event.source == "fork") if begins else (event.kind != "stop")
    conversation.seek_parent(wanted=may_show_later and not parent_id)


def _inherit(project: Project, session: Session, event: Event, parent_id: str) -> None:
    from memory_harness.checkpoints.places import keeping
    from memory_harness.journal import forks
    from memory_harness.session import lookup

    parent = lookup.anywhere(project, parent_id)
    if parent:
        session.conversation.inherit_commit_ban(parent.conversation)
        keeping.inherit(project, session, parent, goes_on=parent.may_return())
        _inherit_bundle(session.conversation, parent.conversation, event)
    if session.keeps_words(project.config):
        forks.inherit(project, session, parent_id)


def _inherit_bundle(fork: Conversation, parent: Conversation, event: Event) -> None:
    """A fork from an earlier message can lack what the parent holds, and then gets all anew."""
    from memory_harness.bundle import resumed

    if fork.given:  # The parent showed too late.
        return
    if resumed.are_all_in(parent.given_in, event.host.copied_contexts(event, parent.transcript)):
        fork.inherit_bundle(parent)
