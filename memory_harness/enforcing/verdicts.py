"""Giving the verdict on a call or a commit that has met some rules."""

from typing import NamedTuple

from memory_harness.enforcing import calls
from memory_harness.enforcing.calls import Checked
from memory_harness.enforcing.hit import Hit
from memory_harness.events import Event, Reply
from memory_harness.gates import rule as gate
from memory_harness.gates.rule import Verdict
from memory_harness.messages import rule_messages
from memory_harness.project.project import Project
from memory_harness.rules import hits as counts
from memory_harness.rules.rule import ASK
from memory_harness.session.session import Session
from memory_harness.system import files
from memory_harness.work.tracker import Tracker

_MOST_QUOTED = 10


class Caller(NamedTuple):
    agent: str = ""  # A subagent's id. Each has a context of its own.
    can_ask: bool = False
    request: str = ""  # The call's digest, if the host will report the end of its step.
    in_handoff: bool = False


def on_call(project: Project, tracker: Tracker, event: Event, found: Checked, reply: Reply) -> None:
    hits = found.hits
    if any(hit.rule.requires for hit in hits):
        from memory_harness.enforcing import required

        tracker.end_batch()
        line = required.Line(project, found.commands, calls.folder_of(event, found.call))
        for hit in hits:
            if hit.rule.requires:
                hit.unmet = required.unmet_in_line(project, tracker.session, line, hit)
        hits = [hit for hit in hits if hit.unmet or not hit.rule.requires]
    host = event.host
    request = files.digest(found.call.request) if host.reports_every_call else ""
    caller = Caller(event.subagent_id, host.can_ask(event), request)
    # A handoff applies the rules itself, once it has saved the checkpoint. But only a hook can ask
    # the user, and knows the agent and the rest of the line.
    left_to_handoff = [
        hit for hit in hits if hit.is_of_handoff and not (caller.can_ask and hit.rule.action == ASK)
    ]
    with tracker.changing() as session:
        give(project, session, [hit for hit in hits if hit not in left_to_handoff], caller, reply)
        of_handoff = [hit for hit in found.hits if hit.is_of_handoff]
        if of_handoff and not reply.refusal:
            cleared = [hit.rule.id for hit in of_handoff if hit not in left_to_handoff]
            session.conversation.rules.handoff_coming(caller.agent, cleared)


def give(project: Project, session: Session, hits: list[Hit], caller: Caller, reply: Reply) -> None:
    """The session is locked."""
    judged: dict[str, tuple[Hit, Verdict]] = {}
    for hit in hits:
        judged.setdefault(hit.rule.id, (hit, _judge(session, hit, caller)))
    given = gate.deciding([verdict for _, verdict in judged.values()])
    speaking = [pair for pair in judged.values() if pair[1] in given][:_MOST_QUOTED]
    if not speaking:
        return
    reasons = []
    for hit, verdict in speaking:
        _note(session, hit.rule.id, verdict, caller)
        reply.log(f"rule:{verdict}", hit.rule.id)
        reasons.append(rule_messages.reason(hit.rule, hit.option, hit.what, hit.unmet))
    counts.add(project, [hit.rule.id for hit, _ in speaking])
    if given == ("ask",):
        reply.ask(rule_messages.question(reasons))
        return
    ways = [_way_on(session, hit, verdict) for hit, verdict in speaking]
    # Only a reminder has to be remembered, so that the second try goes through.
    is_reminder = all(verdict == "remind" for _, verdict in speaking)
    words = rule_messages.refusal(reasons, ways, in_handoff=caller.in_handoff)
    reply.refuse(words, counted=is_reminder)
    for hit, verdict in speaking:
        reply.tell_user(rule_messages.notice_of_verdict(verdict, hit.rule, hit.unmet))


def _judge(session: Session, hit: Hit, caller: Caller) -> Verdict:
    rule = hit.rule
    notes = session.conversation.rules
    reminded = session.conversation.cycle.was_reminded(rule.id, caller.agent)
    # Another call of the same step was written before the model could read the reminder.
    is_unread = notes.is_unread(rule.id, caller.agent, caller.request)
    return gate.judge(
        rule.action,
        reminded=reminded and not is_unread,
        can_ask=caller.can_ask,
        answered=rule.id in notes.answered,
    )


def _note(session: Session, rule_id: str, verdict: Verdict, caller: Caller) -> None:
    notes = session.conversation.rules
    if verdict == "wait":
        notes.waits_for_user(rule_id)
    elif verdict == "remind":
        session.conversation.cycle.remind(rule_id, caller.agent)
        notes.turn_back(rule_id, caller.agent, caller.request)


def _way_on(session: Session, hit: Hit, verdict: Verdict) -> list[str]:
    ways = []
    if hit.unmet:
        ways.append(rule_messages.run_first(hit.unmet))
    elif hit.asks_for_a_branch:
        ways.append(rule_messages.use_a_branch(session.command))
    if verdict == "remind":
        ways.append(rule_messages.REPEAT_IT)
    elif verdict == "wait":
        ways.append(rule_messages.ASK_THE_USER)
    else:
        ways += [rule_messages.NO_WAY_ROUND, rule_messages.exception(session.command, hit.rule.id)]
    return ways
