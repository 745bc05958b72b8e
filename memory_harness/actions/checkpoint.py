"""A checkpoint that a command or a tool asks for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from memory_harness.actions import rules
from memory_harness.bundle import facts
from memory_harness.checkpoints import by_command
from memory_harness.memory.progress.summary import Progress
from memory_harness.messages import checkpoint_messages, tool_messages
from memory_harness.project.project import Project
from memory_harness.verification.runs import CheckRun
from memory_harness.work.tracker import peek


def by_section(
    goal: str | None,
    done: Sequence[str],
    constraints: Sequence[str],
    blockers: Sequence[str],
    next_step: str | None,
) -> dict[str, list[str]]:
    """The changes to the progress file, in the order of its sections."""
    return {
        "goal": [] if goal is None else [goal],
        "done": list(done),
        "constraints": list(constraints),
        "blockers": list(blockers),
        "next": [] if next_step is None else [next_step],
    }


def for_command(
    project: Project, changes: dict[str, list[str]], new_rules: Sequence[str], no_commit: str | None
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
    outcome = by_command.checkpoint(project, changes)
    yield from outcome.replaced
    if outcome.sealed:
        yield tool_messages.sealed(outcome.sealed)
        if run := CheckRun.latest(project.store):
            yield facts.about_verification(project, run, peek(project, None).tree).text
    elif not (no_commit or new_rules):
        yield checkpoint_messages.nothing_new(project.locations.progress().name)


def _has_nothing_to_seal(project: Project, changes: dict[str, list[str]]) -> bool:
    progress = Progress(project)
    return not (any(changes.values()) or progress.digest or progress.problem)


def for_tool(
    project: Project, changes: dict[str, list[str]], new_rules: Sequence[str]
) -> list[str]:
    """Returns the lines of the answer. They name no option, since a tool has none."""
    recorded = rules.with_checkpoint(project, new_rules)
    if new_rules and _has_nothing_to_seal(project, changes):
        return recorded
    outcome = by_command.checkpoint(project, changes)
    result = tool_messages.sealed(outcome.sealed) if outcome.sealed else tool_messages.NOTHING_NEW
    return [*recorded, result, *outcome.replaced]
