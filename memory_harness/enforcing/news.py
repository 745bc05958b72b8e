"""Telling the user, and the model, of each rule that has come or gone during a session."""

from memory_harness.events import Reply
from memory_harness.journal import ruled
from memory_harness.messages import rule_messages
from memory_harness.project.project import Project
from memory_harness.rules.book import Book
from memory_harness.rules.rule import Rule
from memory_harness.text.fastjson import tables
from memory_harness.work.tracker import Tracker

_MOST_TOLD = 10


def tell(
    project: Project,
    tracker: Tracker,
    current: Book,
    reply: Reply,
    *,
    to_model: bool,
    by_model: bool = False,
) -> None:
    """A session's first look at the rules tells nothing, since the bundle has them."""
    reply.fault(*current.problems)
    name = f"sessions/{tracker.session.id}.rules.json"
    stored = project.store.read(name)
    now = {rule.id: rule for rule in current.rules}
    with tracker.changing() as session:
        has_requirements = any(rule.requires for rule in current.with_triggers)
        session.conversation.rules.seen(current.digest, has_requirements=has_requirements)
    project.store.write(name, {"rules": [rule.stored() for rule in now.values()]})
    if not stored:
        return
    before = {rule.id: rule for rule in map(_restored, tables(stored.get("rules")))}
    changes = [("dropped", rule) for rule in before.values() if rule.id not in now]
    for rule in now.values():
        if rule.id not in before:
            changes.append(("added", rule))
        elif not rule.is_like(before[rule.id]):
            changes.append(("changed", rule))
    if changes:
        ruled.note(project, [rule.text for rule in (*before.values(), *now.values())])
    for how, rule in changes[:_MOST_TOLD]:
        reply.tell_user(rule_messages.notice_of_change(how, rule.id, rule.text, rule))
        reply.log(f"rule:{how}", rule.id)
    more = max(len(changes) - _MOST_TOLD, 0)
    if more:
        reply.tell_user(rule_messages.more_changes(more))
    if changes and (to_model or by_model):
        with tracker.changing() as session:
            session.conversation.rules.model_told(current.digest)
    if changes and to_model:
        reply.tell_model(rule_messages.changes_for_model(changes[:_MOST_TOLD], more))


def _restored(fields: object) -> Rule:
    return Rule().restore(fields)
