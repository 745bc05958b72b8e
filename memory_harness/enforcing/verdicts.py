"""Giving the verdict on a call or a commit that has met some rules."""

from memory_harness.enforcing.hit import Hit
from memory_harness.events import Event, Reply
from memory_harness.gates import rule as gate
from memory_harness.gates.rule import Verdict
from memory_harness.messages import rule_messages
from memory_harness.project.project import Project
from memory_harness.rules import hits as counts
from memory_harness.session.session import Session
from memory_harness.work.tracker import Tracker, peek

_MOST_QUOTED = 10


def on_call(
    project: Project, tracker: Tracker, event: Event, hits: list[Hit], reply: Reply
) -> None:
    if any(hit.rule.requires for hit in hits):
        from memory_harness.enforcing import required

        tracker.end_batch()
        hits = required.still_standing(project, peek(project, tracker.session), hits)
    can_ask = event.host.can_ask(event)
    with tracker.changing() as session:
        give(project, session, hits, reply, agent=event.subagent_id, can_ask=can_ask)


def give(
    project: Project,
    session: Session,
    hits: list[Hit],
    reply: Reply,
    *,
    agent: str = "",
    can_ask: bool = False,
    in_handoff: bool = False,
) -> None:
    """The session is locked. `agent` is a subagent's id, as each has a context of its own."""
    conversation = session.conversation
    notes = conversation.rules
    judged: dict[str, tuple[Hit, Verdict]] = {}
    for hit in hits:
        rule = hit.rule
        was_allowed = in_handoff and rule.id in notes.put_to_user
        verdict = gate.judge(
            rule.action,
            reminded=conversation.cycle.was_reminded(f"{rule.id} {agent}"),
            can_ask=can_ask,
            answered=was_allowed or rule.id in notes.answered,
        )
        judged.setdefault(rule.id, (hit, verdict))
    given = gate.deciding([verdict for _, verdict in judged.values()])
    speaking = [pair for pair in judged.values() if pair[1] in given][:_MOST_QUOTED]
    if not speaking:
        return
    for hit, verdict in speaking:
        _note(session, hit.rule.id, verdict, agent)
        reply.log(f"rule:{verdict}", hit.rule.id)
    counts.add(project, [hit.rule.id for hit, _ in speaking])
    reasons = [
        rule_messages.reason(hit.rule, hit.option, hit.what, hit.unmet) for hit, _ in speaking
    ]
    if given == ("ask",):
        reply.ask(rule_messages.question(reasons))
        return
    ways = [_way_on(session, hit, verdict) for hit, verdict in speaking]
    # Only a reminder has to be remembered, so that the second try goes through.
    is_reminder = all(verdict == "remind" for _, verdict in speaking)
    reply.refuse(rule_messages.refusal(reasons, ways, in_handoff=in_handoff), counted=is_reminder)
    for hit, verdict in speaking:
        reply.tell_user(rule_messages.notice_of_verdict(verdict, hit.rule, hit.unmet))


def _note(session: Session, rule_id: str, verdict: Verdict, agent: str) -> None:
    notes = session.conversation.rules
    if verdict == "ask":
        notes.asked_by_host(rule_id)
    elif verdict == "wait":
        notes.waits_for_user(rule_id)
    elif verdict == "remind":
        session.conversation.cycle.remind(f"{rule_id} {agent}")
        notes.turn_back(rule_id)


def _way_on(session: Session, hit: Hit, verdict: Verdict) -> list[str]:
    ways = []
    if hit.unmet:
        ways.append(rule_messages.run_first(hit.unmet))
    elif hit.option == "branch":
        ways.append(rule_messages.use_a_branch(session.command))
    if verdict == "remind":
        ways.append(rule_messages.REPEAT_IT)
    elif verdict == "wait":
        ways.append(rule_messages.ASK_THE_USER)
    else:
        ways.append(rule_messages.NO_WAY_ROUND)
    return ways
