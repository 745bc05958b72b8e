"""Keeping the stop gate from asking for what a rule is against."""

from memory_harness.enforcing import commits, required
from memory_harness.gates import stop as gate
from memory_harness.gates.stop import Facts
from memory_harness.messages import commit_messages, rule_messages
from memory_harness.project.project import Project
from memory_harness.rules import meeting
from memory_harness.rules.rule import REMIND, Rule
from memory_harness.session.session import Session
from memory_harness.work.work import Work


class StopRules:
    def __init__(
        self, project: Project, session: Session | None, work: Work, rules: list[Rule]
    ) -> None:
        self._project = project
        self._session = session
        self._work = work
        self._rules = rules

    def bear_on(self, facts: Facts) -> None:
        if facts.dirty or facts.unsure:
            self._leave_out_paths(facts)
        if facts.dirty or facts.unsure:
            self._weigh_commit(facts)
        if not required.may_be_asked_for(self._rules, "memory-harness verify"):
            facts.unverified = False
        if self._session and gate.may_refuse(facts):
            findings = required.at_stop(self._project, self._session, self._work, self._rules)
            facts.findings += findings.values()
            facts.rule_ids = list(findings)

    def _is_against(self, rule: Rule) -> bool:
        """Whether the gate may not ask for a commit that meets the rule."""
        if rule.requires:
            missing = required.unmet(self._project, self._work, rule)
            return not all(required.may_be_asked_for(self._rules, one) for one in missing)
        if rule.action != REMIND:
            return True
        # The agent has had the reminder, and has chosen not to go on.
        return self._session is not None and rule.id in self._session.conversation.rules.turned_back

    def _leave_out_paths(self, facts: Facts) -> None:
        left_out = set()
        for rule in self._rules:
            covered = meeting.covered(rule.commits, [*facts.dirty, *facts.unsure])
            if covered and self._is_against(rule):
                left_out.update(covered)
        facts.dirty = [path for path in facts.dirty if path not in left_out]
        facts.unsure = [path for path in facts.unsure if path not in left_out]
        if left_out and not self._project.locations.work_among(facts.dirty):
            facts.dirty = []  # Notes wait with their work.

    def _weigh_commit(self, facts: Facts) -> None:
        work = self._work
        hits = commits.of_handoff(self._rules, work.tree.branch, [*facts.dirty, *facts.unsure])
        facts.needs_branch = any(hit.asks_for_a_branch for hit in hits)
        if facts.needs_branch:
            hits += commits.of_new_branch(self._rules)
        hits = required.still_standing(self._project, work, hits)
        against = [
            one.rule for one in hits if self._is_against(one.rule) and not one.asks_for_a_branch
        ]
        if against:
            facts.no_commit = commit_messages.rule_says(against[0].id, against[0].text)
            facts.excused = work.dirty
            facts.dirty = []
            facts.unsure = []
        else:
            facts.rules = [
                rule_messages.before_handoff(hit.rule, hit.option, hit.what, hit.unmet)
                for hit in hits
            ]
