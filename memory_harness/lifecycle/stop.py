"""At the end of a turn: refuse while the tree is dirty or PROGRESS.md is stale, up to a limit."""

from __future__ import annotations

from memory_harness import hosts, messages
from memory_harness.checkpoints import records, uncommitted
from memory_harness.events import Reply
from memory_harness.gates import stop as gate
from memory_harness.gates.stop import Facts
from memory_harness.guards import Ending, frozen, protected, table
from memory_harness.journal import record
from memory_harness.memory import backup
from memory_harness.session import gauge
from memory_harness.session.turn import Turn
from memory_harness.verification import evidence
from memory_harness.work import litter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Event
    from memory_harness.project.project import Project
    from memory_harness.session.session import Session
    from memory_harness.work.tracker import Tracker
    from memory_harness.work.work import Work


def handle(event: Event, project: Project, session: Session, tracker: Tracker) -> Reply:
    reply, turn = Reply(), session.turn
    if event.subagent:
        return reply
    record.heard(project, session, event, reply)
    work = tracker.refresh()
    if gauge.read(project, event, session.conversation, len(event.message)):
        records.snapshot_or_tell(project, session, work, records.NOTICED, reply)
    reply.report(protected.changes(project, session.guard_notes, work))
    turn.background_seen(running=event.background_agent)

    facts = assess(project, session, work, event.message, event.cwd)
    verdict = gate.judge(facts)

    reply.fault(*facts.problems)
    if verdict.reason == gate.SETTLED:
        turn.settled()
    elif facts.obeyed:
        turn.refusal_obeyed()
    if verdict.kind == "refuse":
        turn.refused(
            stale=bool(facts.stale),
            settleable=bool(facts.stale or facts.dirty) and not facts.unverified,
        )
        work.refused_for(facts.dirty)
        session.guard_notes.spoke(facts.findings)
        reply.report(facts.findings)
        reply.refuse(_refusal(project, session, work, facts))
    else:
        _tell_user(project, session, work, facts, verdict.kind == "release", reply)
        if verdict.kind == "release":
            records.snapshot_or_tell(project, session, work, "stop gate released", reply)
        record.turn_ended(project, session, event.message, reply, worked=bool(work.turn_paths))
        if turn.awaits_agent:
            turn.suspend()
        else:
            work.close_turn()
            turn.close()
    backup.refresh(project)
    reply.log(verdict.kind, verdict.reason)
    return reply


def assess(
    project: Project, session: Session | None, work: Work, message: str = "", cwd: str = ""
) -> Facts:
    """All that a stop is judged by. This changes nothing, so `status` asks it too."""
    config, turn = project.config, session.turn if session else Turn()
    facts = Facts(turn.refusals, config.stop.max_refusals)
    facts.capped = bool(session and session.capped)
    owed = not turn.can_be_obeyed or turn.owes_checkpoint or bool(work.owed)
    facts.obeyed = gate.was_obeyed(refusals=turn.refusals, forgiven=turn.forgiven, owed=owed)
    facts.frozen = table.guarded("frozen", lambda: frozen.changed(project, turn, work), [])
    facts.exemption = gate.exemption(
        changed=bool(work.turn_paths or facts.frozen),
        only_read=bool(session and session.coverage.was_asked) and not work.did_work,
        planning=turn.planning,
        waiting=turn.awaits_agent,
        merging=work.tree.merging and not work.git_failed,
    )
    # A file that is to be put back is not also to be described or committed.
    facts.stale = sorted(set(work.stale if config.stop.stale else ()) - set(facts.frozen))
    if facts.stale and project.locations.progress().is_withheld():
        facts.stale = []  # No checkpoint can be written. Each bundle says why.
    if not work.git_failed:
        if config.stop.dirty == "session":
            held = session and session.conversation.no_commit
            facts.excused = work.dirty if held else uncommitted.excused(project, work)
            facts.mixed = work.not_ours_to_commit
        apart = {*facts.excused, *facts.mixed, *facts.frozen}
        facts.dirty = sorted(set(_dirt(config.stop.dirty, work)) - apart)
        if config.verify.before_stop and work.turn_work(project.locations):
            trusted = evidence.is_trusted(project)
            facts.unverified = trusted and not evidence.own_command_is_green(project, work)
            facts.problems += [] if trusted else [messages.UNTRUSTED]
    if session and not facts.exemption and gate.may_refuse(facts):
        facts.findings = table.at_stop(project, session, work, Ending(message, cwd, facts.frozen))
    return facts


def _dirt(counted: str, work: Work) -> list[str]:
    if counted == "strict":
        return [path for path in work.tree.dirty if not path.startswith(hosts.SETTINGS)]
    return work.dirty if counted == "session" else []


def _refusal(project: Project, session: Session, work: Work, facts: Facts) -> str:
    certain = set(work.exact) | set(facts.dirty) - set(project.locations.work_among(facts.dirty))
    exact = [path for path in facts.dirty if path in certain]
    loose = [path for path in facts.dirty if path not in certain]
    progress, strict = project.locations.progress().name, project.config.stop.dirty == "strict"
    lines = [finding.words for finding in facts.findings] + [messages.VERIFY] * facts.unverified
    lines += messages.stop_refusal(progress, facts.stale, exact, loose, strict)
    if facts.stale or facts.dirty:
        commits = uncommitted.expects_commits(project, session) and not work.git_failed
        lines.append(messages.way_out(session.command, bool(facts.stale), commits, strict))
    return messages.stop_message(lines)


def _tell_user(
    project: Project, session: Session, work: Work, facts: Facts, released: bool, reply: Reply
) -> None:
    progress, reason = project.locations.progress().name, session.conversation.no_commit
    if facts.frozen:
        reply.tell_user(messages.frozen_left(facts.frozen))
    if released:
        left, refusals = (facts.stale, facts.dirty, facts.unverified), session.turn.refusals
        reply.tell_user(messages.stop_released(progress, None if facts.capped else refusals, *left))
    staying = [] if facts.exemption else sorted({*facts.excused, *facts.mixed})
    if reason and staying:
        reply.tell_user(*[messages.commits_held(reason)] * (not work.announced))
        work.user_told_of(staying)
    elif not set(work.announced) >= set(staying):
        named = [path for path in facts.excused if path not in facts.mixed]
        reply.tell_user(*[messages.left_uncommitted(progress, named)] * bool(named))
        reply.tell_user(*[messages.left_mixed(facts.mixed)] * bool(facts.mixed))
        work.user_told_of(staying)
    if new := litter.not_yet_suggested(project.store, work.litter):
        reply.tell_user(messages.litter_left(new))
