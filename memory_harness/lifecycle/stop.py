"""At the end of a turn: refuse while the tree is dirty or PROGRESS.md is stale, up to a limit."""

from __future__ import annotations

from memory_harness.checkpoints import records
from memory_harness.events import Event, Reply
from memory_harness.gates import stop as gate
from memory_harness.guards import table
from memory_harness.journal import writing
from memory_harness.memory import backup
from memory_harness.messages import stop_messages
from memory_harness.project.project import Project
from memory_harness.session.session import Session
from memory_harness.stopping import assessment, telling
from memory_harness.work import worktrees
from memory_harness.work.tracker import Tracker
from memory_harness.work.work import Work


def handle(event: Event, project: Project, tracker: Tracker, reply: Reply) -> None:
    if event.subagent:
        return
    work = tracker.look()
    reply.report(table.between_turns(project, tracker))
    with tracker.changing() as session:
        session.turn.background_seen(running=event.background_agent)
    facts = assessment.assess(project, session, work, event.message, event.cwd)
    progress = project.locations.progress().name
    elsewhere = worktrees.left_uncommitted([session]) if session.turn.went_elsewhere else []

    with tracker.changing_work() as (session, work):
        turn = session.turn
        assessment.count_refusals(facts, turn, work)  # Another stop may have been judged since.
        verdict = gate.judge(facts)
        if verdict.reason == gate.SETTLED:
            turn.settled()
        elif facts.obeyed:
            turn.refusal_obeyed()
        if verdict.kind == "refuse":
            asks = bool(facts.stale or facts.dirty or facts.unsure)
            turn.refused(stale=bool(facts.stale), settleable=asks and not facts.unverified)
            work.refused_for(facts.dirty)
            work.pass_over(facts.unsure)
            session.guard_notes.spoke(facts.findings)
            reply.report(facts.findings)
            reply.refuse(telling.refusal(project, session, work, facts, progress, event.cwd))
        else:
            released = verdict.kind == "release"
            telling.tell_user(project, session, work, facts, progress, released, reply)
            if elsewhere:
                reply.tell_user(stop_messages.left_in_worktree(elsewhere))
            _end_turn(project, session, work, event.message, reply)
    if verdict.kind == "refuse" and facts.rule_ids:
        from memory_harness.rules import hits

        hits.add(project, facts.rule_ids)
    reply.fault(*facts.problems)
    if verdict.kind == "release":
        records.snapshot_or_tell(project, session, work, "stop gate released", reply)
    backup.refresh(project)
    reply.log(verdict.kind, verdict.reason)


def _end_turn(project: Project, session: Session, work: Work, message: str, reply: Reply) -> None:
    writing.turn_ended(project, session, message, reply, worked=bool(work.turn_paths))
    session.conversation.journal.worked_on(work.tree.branch)
    work.commands_ended()
    if session.turn.awaits_agent:
        session.turn.suspend()
    else:
        work.close_turn(commits_banned=bool(session.conversation.commit_ban))
        session.turn.close()
