"""Keeping an ordinary test run of the agent's as evidence."""

from __future__ import annotations

import time

from memory_harness.calls import readers, shell
from memory_harness.calls.reading import Reading
from memory_harness.project.project import Project
from memory_harness.session.session import Session
from memory_harness.system import platform
from memory_harness.verification.runs import SEEN, CheckRun
from memory_harness.work.tracker import Tracker

_SETS_UP = ("source", ".")
_LONGEST_COMMAND = 500


def take_result_of_verify(project: Project, session: Session, readings: list[Reading]) -> None:
    """A pipe hides the exit code of `verify`, but its record has it. That is of its last run."""
    runs = [r.tests for r in _recorded_by_verify(project, session, readings) if r.tests]
    if runs and (recorded := CheckRun.verified(project.store)):
        runs[-1].verified(passed=recorded.exit_code == 0)


def record(project: Project, readings: list[Reading], tracker: Tracker) -> None:
    """Store the step's last test run that was of this code and has a known result."""
    by_verify = _recorded_by_verify(project, tracker.session, readings)
    for at, reading in reversed(list(enumerate(readings))):
        call = reading.call
        tests = reading.tests
        if not (tests and call.ran) or reading in by_verify or tests.outcome == "unclear":
            continue
        commands = reading.commands
        runner = tests.command
        place = commands.index(runner) if runner in commands else len(commands)
        failed = tests.outcome == "failed"
        # In `lint && pytest`, it may be the first command that failed.
        doubtful = failed and not tests.summarised
        if any(_in_the_way(project, earlier, doubtful) for earlier in commands[:place]):
            continue
        overtaken = readers.may_change_code(commands[place + 1 :])
        overtaken |= any(_changes_work(project, later) for later in readings[at + 1 :])
        words = runner.words if tracker.session.keeps_words(project.config) else [runner.program]
        exit_code = 0
        if failed:
            exit_code = call.exit_code or 1
        run = CheckRun()
        run.began(" ".join(map(shell.quoted, words))[:_LONGEST_COMMAND], time.time())
        run.seen(exit_code, tracker.look().tree, overtaken=overtaken)
        project.store.write(SEEN, run.stored())
        return


def _recorded_by_verify(
    project: Project, session: Session, readings: list[Reading]
) -> list[Reading]:
    """The calls of which `verify` has kept a record of its own, which is the better one."""
    run = CheckRun.verified(project.store)
    if run is None:
        return []
    ended = run.epoch + run.seconds
    if naming_it := [reading for reading in readings if any(map(_is_verify, reading.commands))]:
        return naming_it if ended >= session.busy_since() else []
    # A script may have run it, if it has ended since the last hook of any of the session's agents.
    return readings if ended >= session.seen else []


def _is_verify(command: shell.Command) -> bool:
    return command.program == "memory-harness" and command.words[1:2] == ["verify"]


def _in_the_way(project: Project, earlier: shell.Command, may_have_failed: bool) -> bool:
    """Whether a command before the runner leaves it in doubt what was tested."""
    if earlier.program == "cd":
        folder = platform.expand(earlier.words[-1])
        return folder.startswith("/") and project.locations.relative(f"{folder}/any") is None
    if earlier.program in _SETS_UP or readers.only_reads(earlier):
        return False
    return may_have_failed or earlier.program == "git"


def _changes_work(project: Project, reading: Reading) -> bool:
    if reading.call.kind == "edit":
        return bool(project.locations.work_among(project.locations.inside(reading.call.paths)))
    return reading.may_change_code
