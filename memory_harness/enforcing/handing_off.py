"""What the rules say to a handoff, and to the stop gate that would ask for one."""

from memory_harness.enforcing import commits, required, verdicts
from memory_harness.enforcing.hit import Hit
from memory_harness.errors import Fault
from memory_harness.events import Reply
from memory_harness.gates.stop import Facts
from memory_harness.messages import commit_messages, rule_messages
from memory_harness.project.project import Project
from memory_harness.rules import book, meeting
from memory_harness.rules import hits as counts
from memory_harness.rules.rule import DENY, REMIND, Rule
from memory_harness.session import log
from memory_harness.session.session import Session
from memory_harness.work.tracker import Tracker, peek
from memory_harness.work.work import Work


def before_new_branch(project: Project, caller: Session | None) -> list[str]:
    rules = book.load(project).with_triggers
    hits = [Hit(rule, "command") for rule in meeting.by_line(rules, meeting.NEW_BRANCH)]
    return _obey(project, caller, hits)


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
    if any(hit.rule.requires for hit in hits):
        hits = required.still_standing(project, peek(project, caller), hits)
    if not hits:
        return []
    reply = Reply()
    with Tracker(project, caller).changing() as session:
        verdicts.give(project, session, hits, reply, in_handoff=True)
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


def bear_on_gate(
    project: Project, session: Session | None, work: Work, rules: list[Rule], facts: Facts
) -> None:
    """Take out of the facts each commit that a rule is against, and add what the rest needs."""
    turned_back = session.conversation.rules.turned_back if session else []

    def is_against(rule: Rule) -> bool:
        if rule.requires:
            missing = required.unmet(project, work, rule)
            return not all(required.may_be_asked_for(rules, one) for one in missing)
        # The agent has had the reminder, and has chosen not to go on.
        return rule.action != REMIND or rule.id in turned_back

    held = set()
    for rule in rules:
        covered = meeting.covered(rule.commits, [*facts.dirty, *facts.unsure])
        if covered and is_against(rule):
            held.update(covered)
    facts.dirty = [path for path in facts.dirty if path not in held]
    facts.unsure = [path for path in facts.unsure if path not in held]
    if held and not project.locations.work_among(facts.dirty):
        facts.dirty = []  # Notes wait with their work.

    hits = commits.of_handoff(rules, work.tree.branch, [*facts.dirty, *facts.unsure])
    hits = required.still_standing(project, work, hits)
    facts.needs_branch = any(hit.option == "branch" and not hit.unmet for hit in hits)
    if facts.needs_branch:
        hits += [Hit(rule, "command") for rule in meeting.by_line(rules, meeting.NEW_BRANCH)]
    for hit in hits:
        leads_to_a_branch = hit.option == "branch" and not hit.unmet
        if is_against(hit.rule) and not leads_to_a_branch:
            facts.no_commit = commit_messages.rule_says(hit.rule.id, hit.rule.text)
            facts.excused = work.dirty
            facts.dirty = []
            facts.unsure = []
            return
    if facts.dirty or facts.unsure:
        facts.rules = [
            rule_messages.before_handoff(h.rule, h.option, h.what, h.unmet) for h in hits
        ]
