"""At the start of a session and after each compaction: give the bundle."""

from __future__ import annotations

from memory_harness.bundle import bundle
from memory_harness.checkpoints import cut_off, sealing
from memory_harness.checkpoints.places import keeping
from memory_harness.enforcing import between_turns
from memory_harness.errors import Fault
from memory_harness.events import Event, Host, Reply
from memory_harness.guards import table
from memory_harness.journal import current, last_words, writing
from memory_harness.memory import copies
from memory_harness.memory.progress.summary import Progress
from memory_harness.messages import guard_messages
from memory_harness.project.project import Project
from memory_harness.session import expiry, lookup, trail, upgrade_notice
from memory_harness.session.session import Session
from memory_harness.system import deadline, platform, programs
from memory_harness.verification import evidence
from memory_harness.work.tracker import Tracker
from memory_harness.work.work import Work


def handle(event: Event, project: Project, tracker: Tracker, reply: Reply) -> None:
    if not event.subagent:
        trail.set_project(event.session, project.root)  # It expires by its age.
        with tracker.changing() as session:
            if event.source == "compact":
                session.conversation.compacted()
            else:
                session.cap_seen(capped=event.host.caps_turns(event))
                _offer_command(event.host, session, reply)
            session.conversation.cycle.resumed_with(event.tokens)
        if event.source != "compact":
            _settle_others(project, tracker, cleared=event.source == "clear")
            _take_baseline(project, tracker, reply)
            if not event.dialect:  # A guest program would not show the notice.
                _tell_of_outdated_hooks(project, event.host, reply)
            if session.keeps_words(project.config):
                inherited = last_words.for_new_session(project, event)
                with tracker.changing() as session:
                    writing.append(project, session, inherited, reply)
        between_turns.catch_up(project, tracker, reply, to_model=False)
    if event.host.bundle_at_start:
        bundle.give(project, event, tracker, event.source, reply)
    else:
        with tracker.changing() as session:
            session.conversation.owe_bundle(event.source or "startup")


def _offer_command(host: Host, session: Session, reply: Reply) -> None:
    try:
        offered = host.offer_command(platform.data("bin"))
        session.command_found(on_path=offered or bool(programs.find_program("memory-harness")))
    except OSError as error:
        reply.fault(f"`memory-harness` could not be put on the agent's PATH ({error}).")


def _tell_of_outdated_hooks(project: Project, host: Host, reply: Reply) -> None:
    """This reads the host's settings, and whatever is wrong with those must not cost the bundle."""

    def check() -> list[str]:
        return upgrade_notice.take(project, host.name)

    notices: list[str] = deadline.extra("the check for outdated hooks", check, [])
    reply.tell_user(*notices)


def _settle_others(project: Project, tracker: Tracker, *, cleared: bool) -> None:
    own = tracker.session
    try:
        cut_off.close_dead(project, own.id)
        others = [other for other in lookup.recent(project.store) if other.id != own.id]
        for other in others:
            if other.conversation.journal.doubts.doubted_turns and not other.is_live():
                current.settle(project, other)
        if cleared and (old := lookup.cleared_by(others, own.pid)):
            _inherit(project, tracker, old)
        if len(others) >= lookup.MOST_RECENT - 1:
            expiry.prune(project)  # Some hosts never report the end of a session.
    except Fault:
        pass  # The bundle matters more, and saving the session reports broken state.


def _inherit(project: Project, tracker: Tracker, cleared: Session) -> None:
    """Clearing the conversation makes a new session, which takes over the old one's work."""
    old = Tracker(project, cleared, wait=0.2)
    if cleared.turn.open:  # Not every host says that it has ended.
        cut_off.close_interrupted_turn(project, old, Reply())
    work = Work.load(project.store, cleared.id)
    work.notes_taken(0)
    with tracker.changing() as session:
        work.save(project.store, session.id)
        session.turn.watch(old.session.turn.watched, old.session.turn.doubtful)
        session.coverage.inherit(old.session.coverage)
        session.conversation.inherit_commit_ban(old.session.conversation)
    with old.changing() as session:
        session.handed_over()
    keeping.inherit(project, tracker.session, cleared, goes_on=False)


def _take_baseline(project: Project, tracker: Tracker, reply: Reply) -> None:
    copies.keep(project)
    cut_off.close_interrupted_turn(project, tracker, reply)  # Resumed after a crash.
    progress = Progress(project)
    keeping.session_began(project, progress, tracker.session)
    table.at_start(project, tracker)
    if project.config.verify.at_start:
        if evidence.is_trusted(project):
            reply.log("verified", f"exit {evidence.verify_at_start(project).exit_code}")
        else:
            reply.fault(guard_messages.UNTRUSTED)
    work = tracker.look()
    with tracker.changing() as session:
        sealing.record_seen(session.coverage, progress)
        if not work.stale:
            session.coverage.covered_by(progress.digest)
