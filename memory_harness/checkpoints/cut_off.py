"""Accounting for a turn that never reached Stop. Its work carries over to the next turn."""

from __future__ import annotations

import contextlib

from memory_harness import hosts
from memory_harness.checkpoints import sealing
from memory_harness.errors import Fault
from memory_harness.events import Reply
from memory_harness.project.project import Project
from memory_harness.session import log, lookup
from memory_harness.session.session import Session
from memory_harness.work import unreported
from memory_harness.work.tracker import Tracker


def close_interrupted_turn(
    project: Project, tracker: Tracker, reply: Reply, *, just_now: bool = False
) -> None:
    """Take on what the turn changed, so that what the user does next is not mixed up with it."""
    progress = project.locations.progress()
    with tracker.changing() as session:
        turn = session.turn
        conversation = session.conversation
        if not (turn.open or turn.declined):
            return
        has_unreported = conversation.has_unreported_calls
        # With no transcript, nothing says which tool was cut short.
        unseen = just_now and (conversation.journal.unsaved or not conversation.cycle.reported)
        silent = session.host in hosts.NAMES and not hosts.load(session.host).reports_every_call
        unknown_commands = [""] if has_unreported else []
        means = sealing.means_of(progress, turn.editing, unknown_commands)
        had_command = turn.open and (has_unreported or unseen or silent)
        unreported.note_cut_off(project, session, had_command=had_command, just_now=just_now)
    tracker.look_again()
    sealing.seal_if_rewritten(project, tracker, means, reply)
    with tracker.changing_work() as (session, work):
        work.commands_ended()
        if session.turn.declined:  # The user has had the gate's request, and has answered it.
            work.close_turn(commits_banned=True)
        session.turn.close()


def close_absent(project: Project, session_id: str, how: str) -> None:
    """Account for a session that is not here to do so itself."""
    known = Session.load(project.store, session_id)
    if known is None:
        return
    tracker = Tracker(project, known, wait=0.2)
    reply = Reply()
    with tracker.changing() as session:
        if session.host in hosts.NAMES:
            conversation = session.conversation
            position = conversation.transcript_position
            usage = hosts.load(session.host).usage(conversation.transcript, position)
            usage.position = position  # The journal has yet to take in these rows.
            conversation.measured("", usage)
    close_interrupted_turn(project, tracker, reply)
    with tracker.changing() as session:
        session.end(how)
    log.append_rows(project.store, session, "session-end", reply.rows)


def close_dead(project: Project, own_id: str) -> None:
    for other in lookup.recent(project.store):
        if other.id != own_id and other.turn.open and not other.is_live():
            # Either another session is closing it, or saving this one will report broken state.
            with contextlib.suppress(Fault):
                close_absent(project, other.id, "died")
