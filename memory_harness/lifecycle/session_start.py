"""At the start of a session and after each compaction: give the bundle."""

from __future__ import annotations

from memory_harness import messages
from memory_harness.bundle import bundle
from memory_harness.checkpoints import cut_off, sealing
from memory_harness.errors import Fault
from memory_harness.events import Reply
from memory_harness.guards import protected
from memory_harness.journal import carry, record
from memory_harness.memory import copies
from memory_harness.memory.progress import Progress
from memory_harness.session import expiry, gauge
from memory_harness.session import session as sessions
from memory_harness.system import platform
from memory_harness.verification import evidence
from memory_harness.work.work import Work

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event, Host
    from memory_harness.project.project import Project
    from memory_harness.project.store import Store
    from memory_harness.session.session import Session
    from memory_harness.work.tracker import Tracker


def handle(event: Event, project: Project, session: Session, tracker: Tracker) -> Reply:
    reply, conversation = Reply(), session.conversation
    if not event.subagent:
        record.heard(project, session, event, reply)
        gauge.read(project, event, conversation)  # After a compaction, moves past the old rows.
        if event.source == "compact":
            conversation.compacted()
        else:
            session.cap_seen(capped=event.host.caps_turns(event))
            _offer_command(event.host, session, reply)
            _settle_others(project, session, cleared=event.source == "clear")
            _take_baseline(project, session, tracker, reply)
            record.append(project, session.id, carry.inherited(project, event, tracker), reply)
        conversation.cycle.resumed_with(event.tokens)
    if not event.host.bundle_at_start:
        conversation.owe_bundle(event.source or "startup")
        return reply
    bundle.give(project, event, session, tracker.refresh(), event.source, reply)
    return reply


def _offer_command(host: Host, session: Session, reply: Reply) -> None:
    try:
        offered = host.offer_command(platform.data("bin"))
        session.command_found(on_path=offered or bool(platform.find_program("memory-harness")))
    except OSError as error:
        reply.fault(f"`memory-harness` could not be put on the agent's PATH ({error}).")


def _settle_others(project: Project, session: Session, *, cleared: bool) -> None:
    try:
        others = [other for other in sessions.recent(project.store) if other.id != session.id]
        for other in others:
            if other.turn.open and not other.is_live():
                cut_off.close_absent(project, other.id, "died")
        if cleared:
            _inherit(project.store, session, sessions.cleared_by(others, session.pid))
        if len(others) >= sessions.MOST_RECENT - 1:
            expiry.prune(project.store)  # Some hosts never report the end of a session.
    except Fault:
        pass  # The bundle matters more, and saving the session reports broken state.


def _inherit(store: Store, session: Session, old: Session | None) -> None:
    """Clearing the conversation makes a new session, which takes over the old one's work."""
    if old:
        Work.load(store, old.id).save(store, session.id)
        session.coverage.inherit(old.coverage)
        session.conversation.hold_commits(old.conversation.no_commit)
        old.handed_over()
        old.save(store)


def _take_baseline(project: Project, session: Session, tracker: Tracker, reply: Reply) -> None:
    copies.keep(project)
    cut_off.account(project, session, tracker, reply)  # Resumed after a crash.
    progress = Progress(project)
    sealing.record_seen(session.coverage, progress)
    protected.watch(project, session.guard_notes)
    if project.config.verify.at_start:
        if evidence.is_trusted(project):
            reply.log("verified", f"exit {evidence.verify_at_start(project).exit_code}")
        else:
            reply.fault(messages.UNTRUSTED)
    if not tracker.refresh().stale:
        session.coverage.covered_by(progress.digest)
