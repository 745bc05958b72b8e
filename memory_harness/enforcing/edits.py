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
    all_rules: list[Rule],
    reply: Reply,
) -> None:
    cycle = tracker.session.conversation.cycle
    rules = [rule for rule in all_rules if not cycle.was_reminded(_topic(rule), event.subagent_id)]
    if not any(rule.edits or rule.branches for rule in rules):
        return
    paths = []
    for reading in step:
        if reading.may_change_files:
            paths += calls.written_by(event, reading.call, reading.commands)
    reminding = [rule for rule in rules if rule.edits and rule.action == REMIND]
    hits = calls.of_edits(reminding, calls.in_any_worktree(project, paths)) if reminding else []
    locations = project.locations
    if any(rule.branches for rule in rules) and locations.work_among(locations.inside(paths)):
        branch = _branch(project, tracker)
        hits += [Hit(rule, "branch", [branch]) for rule in meeting.by_branch(rules, branch)]
    if hits:
        _say(project, tracker, event, hits[:_MOST_QUOTED], all_rules, reply)


def _topic(rule: Rule) -> str:
    """The same rule may also remind before a call."""
    return f"{rule.id}:edit"


def _branch(project: Project, tracker: Tracker) -> str:
    if project.checkout is None:
        return ""
    branch = project.checkout.branch_in_file()
    if branch is None and project.repository:
        tracker.end_batch()
        return project.repository.branch()
    return branch or ""


def _say(
    project: Project,
    tracker: Tracker,
    event: Event,
    hits: list[Hit],
    rules: list[Rule],
    reply: Reply,
) -> None:
    from memory_harness.messages import rule_messages
    from memory_harness.rules import hits as counts

    with tracker.changing() as session:
        for hit in hits:
            session.conversation.cycle.remind(_topic(hit.rule), event.subagent_id)
    in_the_way = meeting.by_line(rules, meeting.COMMIT_ON_NEW_BRANCH)
    may_hand_off = not (session.conversation.commit_ban or any(map(meeting.forbids, in_the_way)))
    for hit in hits:
        if hit.option == "edit":
            words = rule_messages.edited(hit.rule, hit.what)
        else:
            words = rule_messages.edited_on_branch(hit.rule, hit.what)
        if hit.asks_for_a_branch and may_hand_off:
            words += f" {rule_messages.carry_on_to_a_branch(session.command)}"
        reply.tell_model(words)
        reply.log("rule:remind", hit.rule.id)
    counts.add(project, {hit.rule.id for hit in hits})
