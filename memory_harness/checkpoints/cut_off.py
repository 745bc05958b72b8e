"""Accounting for a turn that never reached Stop. Its work carries over to the next turn."""

from __future__ import annotations

import time

from memory_harness import hosts
from memory_harness.checkpoints import sealing
from memory_harness.events import Reply
from memory_harness.session import log
from memory_harness.session.session import Session
from memory_harness.system import files
from memory_harness.work.hold import Hold
from memory_harness.work.tracker import Tracker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.project.project import Project


def account(
    project: Project,
    session: Session,
    tracker: Tracker,
    reply: Reply,
    *,
    unseen_shell: bool = False,
) -> None:
    """Take on what the turn changed, so that what the user does next is not mixed up with it."""
    turn, unreported = session.turn, session.conversation.has_unreported_calls
    if not turn.open:
        return
    silent_host = session.host in hosts.NAMES and not hosts.load(session.host).reports_every_call
    if unseen_shell or unreported or silent_host:
        turn.shell_ran(session.busy_since(), time.time())
    # With no hook at the interrupt, only its time tells that the user has changed a file since.
    done = (path for path in turn.edits if path not in turn.editing and not unreported)
    later = [p for p in done if files.changed_at(f"{project.root}/{p}") > session.seen]
    means = sealing.means_of(project.locations.progress(), turn.editing, [""] * unreported)
    sealing.seal_if_rewritten(project, session, tracker, means, reply)
    tracker.refresh().user_edited(later)
    turn.close()


def close_absent(project: Project, session_id: str, how: str) -> None:
    """Account for a session that is not here to do so itself."""
    with Hold(project.store, session_id, 0.2) as hold:
        if session := Session.load(project.store, session_id):
            conversation, tracker, reply = session.conversation, Tracker(project, session), Reply()
            hold.keep(tracker)
            if session.host in hosts.NAMES:
                place = (conversation.transcript, conversation.transcript_position)
                conversation.measured("", hosts.load(session.host).usage(*place))
            account(project, session, tracker, reply)
            session.end(how)
            log.append_rows(project.store, session, "session-end", reply.rows)
            hold.save()
