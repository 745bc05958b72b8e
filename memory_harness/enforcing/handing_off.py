"""What the rules say to a handoff."""

from memory_harness.enforcing import commits, required, verdicts
from memory_harness.enforcing.hit import Hit
from memory_harness.enforcing.verdicts import Caller
from memory_harness.errors import Fault
from memory_harness.events import Reply
from memory_harness.messages import rule_messages
from memory_harness.project.project import Project
from memory_harness.rules import book, meeting
from memory_harness.rules import hits as counts
from memory_harness.rules.rule import DENY
from memory_harness.session import log
from memory_harness.session.session import Session
from memory_harness.work.tracker import Tracker, peek


def before_new_branch(project: Project, caller: Session | None, name: str) -> list[str]:
    """Raises a Fault if a rule is against making it, or against committing there."""
    rules = book.load(project).with_triggers
    against_it = [hit for hit in commits.of_commit(rules, name, []) if hit.asks_for_a_branch]
    return _obey(project, caller, commits.of_new_branch(rules) + against_it)


def before_commit(
    project: Project, caller: Session | None, branch: str, paths: list[str]
) -> list[str]:
    """Raises a Fault if a rule stops the commit. Otherwise returns what to say."""
    rules = book.load(project).with_triggers
    if not (rules and paths):
        return []
    present = [path for path in paths if project.locations.named(path).stamp()]
    return _obey(project, caller, commits.of_handoff(rules, branch, present))


def _obey(project: Project, caller: Session | None, hits: list[Hit]) -> list[str]:
    if caller is None:
        return _for_a_person(hits)
    notes = caller.conversation.rules
    hits = [hit for hit in hits if hit.rule.id not in notes.cleared]
    if any(hit.rule.requires for hit in hits):
        hits = required.still_standing(project, peek(project, caller), hits)
    if not hits:
        return []
    reply = Reply()
    with Tracker(project, caller).changing() as session:
        verdicts.give(project, session, hits, Caller(notes.handing_off, in_handoff=True), reply)
        for notice in reply.notices:
            session.postpone_notice(notice)
    log.append_rows(project.store, session, "command", reply.rows)
    if reply.refusal:
        raise Fault(reply.refusal)
    return []


def _for_a_person(hits: list[Hit]) -> list[str]:
    """No hook sees what they have run, and there is nobody else to ask."""
    reasons = {hit: rule_messages.reason(hit.rule, hit.option, hit.what, []) for hit in hits}
    denied = [words for hit, words in reasons.items() if meeting.forbids(hit.rule)]
    if denied:
        raise Fault(rule_messages.refusal_to_a_person(denied))
    return list(reasons.values())


def count_denials(project: Project, caller: Session | None, paths: list[str] | None) -> None:
    """Rules have barred these paths from a handoff or, with None, its whole commit."""
    rules = list(filter(meeting.forbids, book.load(project).with_triggers))
    if paths is None:
        denying = meeting.by_line(rules, meeting.COMMIT)
    else:
        denying = [rule for rule in rules if meeting.covered(rule.commits, paths)]
    if not denying:
        return
    counts.add(project, [rule.id for rule in denying])
    if caller:
        with Tracker(project, caller).changing() as session:
            for rule in denying:
                session.postpone_notice(rule_messages.notice_of_verdict(DENY, rule, []))
        rows = [(f"rule:{DENY}", rule.id) for rule in denying]
        log.append_rows(project.store, session, "command", rows)
