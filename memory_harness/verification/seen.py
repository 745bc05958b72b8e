"""Keeping an ordinary test run of the agent's as evidence."""

from __future__ import annotations

import time

from memory_harness.text import shell
from memory_harness.verification import test_runs
from memory_harness.verification.runs import SEEN, CheckRun
from memory_harness.work import commands

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.events import Call
    from memory_harness.project.project import Project
    from memory_harness.work.tracker import Tracker


def record(project: Project, calls: list[Call], tracker: Tracker) -> None:
    """Only a run whose result is known. `verify` keeps a better record of its own."""
    for at, call in reversed(list(enumerate(calls))):
        runner = call.ran and test_runs.runner_in(call.command, project.config.verify.command)
        if not runner or "Verification recorded: " in call.result[-3_000:]:
            continue
        if (outcome := test_runs.outcome(call, runner)) == "unclear":
            continue
        words = runner.words if project.config.bundle.requests else [runner.program]
        rest = shell.commands(call.command)
        overtaken = commands.may_change_code(
            rest[rest.index(runner) + 1 :] if runner in rest else []
        )
        overtaken |= any(_changes_work(project, later) for later in calls[at + 1 :])
        run = CheckRun()
        run.began(" ".join(map(shell.quoted, words))[:500], time.time())
        code = (call.exit_code or 1) if outcome == "failed" else 0
        run.seen(code, tracker.refresh().tree, overtaken=overtaken)
        return project.store.write(SEEN, run.stored())
    return None


def _changes_work(project: Project, call: Call) -> bool:
    if call.kind == "edit":
        return bool(project.locations.work_among(project.locations.inside(call.paths)))
    return call.kind == "external" or commands.may_change_code(shell.commands(call.command))
