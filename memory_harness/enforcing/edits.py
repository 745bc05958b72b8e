"""The words that come with the result of an edit, once in a cycle."""

from __future__ import annotations

from memory_harness.enforcing import calls
from memory_harness.enforcing.hit import Hit
from memory_harness.rules import meeting
from memory_harness.rules.rule import REMIND

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.calls.reading import Reading
    from memory_harness.events import Event, Reply
    from memory_harness.project.project import Project
    from memory_harness.rules.rule import Rule
    from memory_harness.work.tracker import Tracker

_MOST_QUOTED = 10


def remind(
    project: Project,
    tracker: Tracker,
    event: Event,
    step: list[Reading],
    rules: list[Rule],
    reply: Reply,
) -> None:
    cycle = tracker.session.conversation.cycle
    rules = [rule for rule in rules if not cycle.was_reminded(_key(rule, event))]
    if not any(rule.edits or rule.branches for rule in rules):
        return
    paths = []
    for reading in step:
        if reading.may_change_files:
            paths += calls.edited_by(project, event, reading.call, reading.commands)
    hits = calls.of_edits([rule for rule in rules if rule.action == REMIND], paths)
    if any(rule.branches for rule in rules) and project.locations.work_among(paths):
        branch = _branch(project, tracker)
        hits += [Hit(rule, "branch", branch) for rule in meeting.by_branch(rules, branch)]
    if hits:
        _say(project, tracker, event, hits[:_MOST_QUOTED], reply)


def _key(rule: Rule, event: Event) -> str:
    return f"{rule.id} {event.subagent_id} edit"


def _branch(project: Project, tracker: Tracker) -> str:
    if project.checkout is None:
        return ""
    branch = project.checkout.branch_in_file()
    if branch is None and project.repository:
        tracker.end_batch()
        return project.repository.branch()
    return branch or ""


def _say(project: Project, tracker: Tracker, event: Event, hits: list[Hit], reply: Reply) -> None:
    from memory_harness.messages import rule_messages
    from memory_harness.rules import hits as counts

    with tracker.changing() as session:
        for hit in hits:
            session.conversation.cycle.remind(_key(hit.rule, event))
    for hit in hits:
        if hit.option == "branch":
            reply.tell_model(rule_messages.edited_on_branch(hit.rule, hit.what, session.command))
        else:
            reply.tell_model(rule_messages.edited(hit.rule, hit.what))
        reply.log("rule:remind", hit.rule.id)
    counts.add(project, {hit.rule.id for hit in hits})
