"""The rules' part in a step that ran a command or made an edit."""

from __future__ import annotations

from memory_harness.rules import book
from memory_harness.rules.rule import REMIND

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.calls.reading import Reading
    from memory_harness.events import Event, Reply
    from memory_harness.project.project import Project
    from memory_harness.work.tracker import Tracker

_DISCARD_CHANGES = ("checkout", "restore", "clean", "reset", "switch")
_TICK = 0.01  # Files take their times from a clock that may be this far behind.


def handle(
    project: Project, tracker: Tracker, event: Event, step: list[Reading], reply: Reply
) -> None:
    git_ran = any(verb in _DISCARD_CHANGES for one in step for verb in one.effects.git_verbs)
    git_since = tracker.session.busy_since() - _TICK if git_ran else 0.0
    current = book.load(project, tracker.end_batch, git_since=git_since)
    if current.digest != tracker.session.conversation.rules.digest:
        from memory_harness.enforcing import news

        commands = [command.words for one in step for command in one.commands]
        is_own = any(word.endswith("memory-harness") for words in commands for word in words)
        # What others have changed is news for the main agent, which a subagent would use up.
        if is_own or not event.subagent:
            news.tell(project, tracker, current, reply, to_model=not is_own, by_model=is_own)
    rules = current.with_triggers
    if any(rule.branches or (rule.edits and rule.action == REMIND) for rule in rules):
        from memory_harness.enforcing import edits

        edits.remind(project, tracker, event, step, rules, reply)
    if any(rule.requires for rule in rules):
        from memory_harness.enforcing import required

        required.note_runs(project, tracker, event, rules, step)
