"""What binds a subagent: the rules, the freeze list, constraints and the user's instructions."""

from __future__ import annotations

from memory_harness.bundle import earlier, fit, rules, sections
from memory_harness.bundle.fit import ESSENTIAL, Section
from memory_harness.journal.entry import Entry
from memory_harness.memory import extracts
from memory_harness.messages import bundle_messages
from memory_harness.project.project import Project

ROOM = 2_000
_FOR_THE_RULES_ALONE = 3_000
_FOR_THE_USERS_WORDS = 900
_FOR_WHAT_IS_LEFT_OUT = 150


def build(project: Project, journal: list[Entry]) -> str:
    opening = bundle_messages.SUBAGENT_OPENING
    users_words = earlier.for_subagent(project, journal, _FOR_THE_USERS_WORDS).text
    of_rules = rules.sections(project)
    constraints = _constraints(project)
    rules.give_once(of_rules, [(constraints, None)])
    binding = [*of_rules, constraints, sections.freeze_list(project)]
    fit.share(of_rules, _FOR_THE_RULES_ALONE, len)
    fit.share(binding, ROOM - len(opening) - len(users_words) - _FOR_WHAT_IS_LEFT_OUT, len)
    parts = [section.render() for section in binding if section.kept]
    if amounts := fit.left_out(binding):
        parts.append(bundle_messages.left_out_for_subagent(amounts))
    if users_words:
        parts.append(users_words)
    return "\n\n".join([opening, *parts]) if parts else ""


def _constraints(project: Project) -> Section:
    section = Section(bundle_messages.CONSTRAINTS_TITLE, bundle_messages.CONSTRAINTS_SOURCE)
    return section.add_lines(ESSENTIAL, [f"- {line}" for line in extracts.constraints(project)])
