"""A checkpoint that a command or a tool asks for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from memory_harness.actions import rules
from memory_harness.bundle import facts
from memory_harness.checkpoints import by_command
from memory_harness.checkpoints.rewrite import Changes
from memory_harness.errors import Fault
from memory_harness.memory.progress.summary import Progress
from memory_harness.memory.tasks.view import TaskView
from memory_harness.messages import checkpoint_messages, goal_messages, tool_messages
from memory_harness.project.project import Project
from memory_harness.verification.runs import CheckRun
from memory_harness.work.tracker import peek


def by_section(
    goal: str | None,
    done: Sequence[str],
    constraints: Sequence[str],
    blockers: Sequence[str],
    next_step: str | None,
    *,
    finished: bool,
) -> Changes:
    """The changes to the progress file, in the order of its sections."""
    if finished and next_step is not None and goal is None:
        raise Fault(goal_messages.FINISHED_WITH_STEP)
    sections = {
        "goal": [] if goal is None else [goal],
        "done": list(done),
        "constraints": list(constraints),
        "blockers": list(blockers),
        "next": [] if next_step is None else [next_step],
    }
    return Changes(sections, finished)


def write_and_seal(project: Project, changes: Changes) -> by_command.Outcome:
    """Only its own command closes a task, so finishing a goal just points to that."""
    outcome = by_command.checkpoint(project, changes)
    if changes.finished and (active := TaskView(project).active):
        outcome.remarks.append(goal_messages.task_still_active(active[0]))
    return outcome


def for_command(
    project: Project, changes: Changes, new_rules: Sequence[str], no_commit: str | None
) -> Iterator[str]:
    """Yields the lines to print. The commit ban comes first, so it stands even if sealing fails."""
    yield from rules.with_checkpoint(project, new_rules)
    if no_commit:
        has_a_session = by_command.ban_commits(project, no_commit)
        if has_a_session:
            yield checkpoint_messages.COMMITS_BANNED
        else:
            yield checkpoint_messages.NO_SESSION_TO_BAN
    if (no_commit or new_rules) and _has_nothing_to_seal(project, changes):
        return
    outcome = write_and_seal(project, changes)
    yield from outcome.remarks
    if outcome.sealed:
        yield tool_messages.sealed(outcome.sealed)
        if run := CheckRun.latest(project.store):
            yield facts.about_verification(project, run, peek(project, None).tree).text
    elif changes.finished:
        yield tool_messages.NOTHING_NEW
    elif not (no_commit or new_rules):
        yield checkpoint_messages.nothing_new(project.locations.progress().name)


def _has_nothing_to_seal(project: Project, changes: Changes) -> bool:
    progress = Progress(project)
    return not (changes.says_anything() or progress.digest or progress.problem)


def for_tool(project: Project, changes: Changes, new_rules: Sequence[str]) -> list[str]:
    """Returns the lines of the answer."""
    recorded = rules.with_checkpoint(project, new_rules)
    if new_rules and _has_nothing_to_seal(project, changes):
        return recorded
    outcome = write_and_seal(project, changes)
    result = tool_messages.sealed(outcome.sealed) if outcome.sealed else tool_messages.NOTHING_NEW
    return [*recorded, result, *outcome.remarks]
