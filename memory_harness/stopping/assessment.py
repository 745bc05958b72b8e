"""Gathering the facts for the stop gate."""

from __future__ import annotations

from memory_harness import hosts
from memory_harness.checkpoints import uncommitted
from memory_harness.gates import stop as gate
from memory_harness.gates.stop import Facts
from memory_harness.guards import table
from memory_harness.guards.ending import Ending
from memory_harness.memory.progress.summary import Progress
from memory_harness.messages import guard_messages
from memory_harness.project.project import Project
from memory_harness.rules import book
from memory_harness.session.session import Session
from memory_harness.session.turn import Turn
from memory_harness.system import deadline
from memory_harness.verification import evidence
from memory_harness.work import barred, choice
from memory_harness.work.claims import MIXED
from memory_harness.work.work import Work

_MOST_CHECKED = 300  # A handoff checks every file, and the gate then lets be what is barred.


def assess(
    project: Project, session: Session | None, work: Work, message: str = "", cwd: str = ""
) -> Facts:
    """All that a stop is judged by. It may ask git, and changes nothing, so `status` asks too."""
    config = project.config
    turn = session.turn if session else Turn()
    facts = Facts(turn.refusals, config.stop.max_refusals)
    facts.capped = bool(session and session.capped)
    count_refusals(facts, turn, work)
    facts.frozen = table.changed_paths(project, turn, work)
    facts.exemption = gate.exemption(
        changed=bool(work.turn_paths or facts.frozen),
        only_read=bool(session and session.coverage.was_asked) and not work.did_work,
        planning=turn.planning,
        waiting=turn.awaits_agent,
        merging=work.tree.merging and not work.git_failed,
    )
    # A file that is to be put back is not also to be described or committed.
    if config.stop.stale:
        facts.stale = sorted(set(work.stale) - set(facts.frozen))
    if facts.stale and project.locations.progress().is_withheld():
        facts.stale = []  # No checkpoint can be written. Each bundle says why.
    rules = [] if facts.exemption else book.load(project).with_triggers
    if not (work.git_failed or facts.exemption):
        _assess_commits(project, session, work, facts)
        if config.verify.before_stop and work.turn_work(project.locations):
            if evidence.is_trusted(project):
                facts.unverified = not evidence.own_command_is_green(project, work)
            else:
                facts.problems.append(guard_messages.UNTRUSTED)
    if session and not facts.exemption and gate.may_refuse(facts):
        facts.findings = table.at_stop(project, session, work, Ending(message, cwd, facts.frozen))
    if rules:
        from memory_harness.enforcing.stop_gate import StopRules  # Many projects have no trigger.

        StopRules(project, session, work, rules).bear_on(facts)
    return facts


def count_refusals(facts: Facts, turn: Turn, work: Work) -> None:
    owed = not turn.can_be_obeyed or turn.owes_checkpoint or bool(work.owed)
    facts.refusals = turn.refusals
    facts.obeyed = gate.was_obeyed(refusals=turn.refusals, forgiven=turn.forgiven, owed=owed)


def _assess_commits(project: Project, session: Session | None, work: Work, facts: Facts) -> None:
    if not (project.repository and work.tree.dirty) or project.config.stop.dirty == "off":
        return
    facts.no_commit = uncommitted.why_not_asked(project, session, work)
    if facts.no_commit:
        facts.excused = work.dirty
        return
    if project.config.stop.dirty == "strict":
        dirty = (path for path in work.tree.dirty if not path.startswith(hosts.SETTINGS))
        facts.dirty = sorted(set(dirty) - set(facts.frozen))
        return
    facts.excused = uncommitted.excused(project, work)
    ours = [path for path in work.dirty if work.claim(path) != MIXED][:_MOST_CHECKED]
    facts.barred = deadline.extra(
        "the commit guard", lambda: barred.reasons(project, work, ours, quick=True), {}
    )
    code = set(project.locations.work_among(work.tree.dirty))
    apart = {*facts.excused, *facts.frozen, *facts.barred}
    facts.dirty, facts.unsure = choice.asked_for(work, code, apart)
    # While a project is being set up, there is no goal yet for a handoff to record.
    if code.isdisjoint(facts.dirty) and not Progress(project).digest:
        facts.dirty = []
