"""At the end of a turn: refuse while the tree is dirty or PROGRESS.md is stale, up to a limit."""

from __future__ import annotations

from memory_harness import hosts, messages
from memory_harness.checkpoints import records, uncommitted
from memory_harness.events import Reply
from memory_harness.gates import stop as gate
from memory_harness.gates.stop import Facts
from memory_harness.guards import Ending, frozen, protected, table
from memory_harness.journal import record
from memory_harness.session import gauge
from memory_harness.session.turn import Turn
from memory_harness.verification import evidence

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
    if verdict.kind == "refuse":
        turn.refused()
        session.guard_notes.spoke(facts.findings)
        reply.report(facts.findings)
        reply.refuse(_refusal(project, work, facts))
    else:
        _tell_user(project, work, facts, verdict.kind == "release", reply)
        if verdict.kind == "release":
            records.snapshot_or_tell(project, session, work, "stop gate released", reply)
        record.turn_ended(project, session, event.message, reply)
        if turn.awaits_agent:
            turn.suspend()
        else:
            work.close_turn()
            turn.close()
    reply.log(verdict.kind, verdict.reason)
    return reply


def assess(
    project: Project, session: Session | None, work: Work, message: str = "", cwd: str = ""
) -> Facts:
    """All that a stop is judged by. This changes nothing, so `status` asks it too."""
    config, turn = project.config, session.turn if session else Turn()
    facts = Facts(turn.refusals, config.stop.max_refusals)
    facts.frozen = frozen.changed(project, turn, work)
    facts.exemption = gate.exemption(
        changed=bool(work.turn_paths or facts.frozen),
        only_read=bool(session and session.coverage.was_asked) and not work.did_work,
        planning=turn.planning,
        waiting=turn.awaits_agent,
        merging=bool(project.repository and project.repository.mid_operation()),
    )
    # A file that is to be put back is not also to be described or committed.
    facts.stale = sorted(set(work.stale if config.stop.stale else ()) - set(facts.frozen))
    if not work.git_failed:
        facts.excused = uncommitted.excused(project, work) if config.stop.dirty == "session" else []
        facts.dirty = sorted(set(_dirt(config.stop.dirty, work)) - {*facts.excused, *facts.frozen})
        if config.verify.before_stop and work.turn_work(project.locations):
            trusted = evidence.is_trusted(project)
            facts.unverified = trusted and not evidence.own_command_is_green(project, work)
            facts.problems += [] if trusted else [messages.UNTRUSTED]
    if session and not facts.exemption and facts.refusals < facts.most_refusals:
        facts.findings = table.at_stop(project, session, work, Ending(message, cwd, facts.frozen))
    return facts


def _dirt(counted: str, work: Work) -> list[str]:
    if counted == "strict":
        return [path for path in work.tree.dirty if not path.startswith(hosts.SETTINGS)]
    return work.dirty if counted == "session" else []


def _refusal(project: Project, work: Work, facts: Facts) -> str:
    certain, repository = set(work.exact), project.repository
    exact = [path for path in facts.dirty if path in certain]
    loose = [path for path in facts.dirty if path not in certain]
    progress = project.locations.progress()
    # It is about to be dirty, and naming it now saves a second refusal. git may ignore it, though.
    will_change = exact and facts.stale and not progress.is_among(facts.dirty)
    if will_change and repository and progress.in_tree and repository.tracked(progress.in_tree):
        exact.insert(0, progress.in_tree)
    strict = project.config.stop.dirty == "strict"
    lines = [finding.words for finding in facts.findings] + [messages.VERIFY] * facts.unverified
    lines += messages.stop_refusal(progress.name, facts.stale, exact, loose, strict)
    return messages.stop_message(lines)


def _tell_user(project: Project, work: Work, facts: Facts, released: bool, reply: Reply) -> None:
    progress = project.locations.progress().name
    if facts.frozen:
        reply.tell_user(messages.frozen_left(facts.frozen))
    if released:
        left = (facts.stale, facts.dirty, facts.unverified)
        reply.tell_user(messages.stop_released(progress, facts.refusals, *left))
    elif facts.excused and not facts.exemption and facts.excused != work.announced:
        work.user_told_of(facts.excused)
        reply.tell_user(messages.left_uncommitted(progress, facts.excused))
