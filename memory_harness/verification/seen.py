"""Keeping an ordinary test run of the agent's as evidence."""

from __future__ import annotations

import time
from itertools import pairwise

from memory_harness.calls import effects, readers, shell
from memory_harness.calls.reading import Reading
from memory_harness.project.project import Project
from memory_harness.session.session import Session
from memory_harness.system import platform
from memory_harness.verification.runs import SEEN, CheckRun
from memory_harness.work.tracker import Tracker

_SETS_UP = ("source", ".")
_LONGEST_COMMAND = 500


def take_result_of_verify(project: Project, session: Session, readings: list[Reading]) -> None:
    """A pipe hides the exit code of `verify`, but its record has it."""
    for reading, run in _runs_of_verify(project, session, readings):
        if reading.tests and not (run.exit_code == 0 and _failed_anyway(reading)):
            reading.tests.verified(passed=run.exit_code == 0)


def record(project: Project, readings: list[Reading], tracker: Tracker) -> None:
    """Store the step's last test run that was of this code and has a known result."""
    for at, reading in reversed(list(enumerate(readings))):
        call = reading.call
        tests = reading.tests
        if not (tests and call.ran) or tests.is_verified or tests.outcome == "unclear":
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


def _runs_of_verify(
    project: Project, session: Session, readings: list[Reading]
) -> list[tuple[Reading, CheckRun]]:
    """Each call that ran `verify`, with its record. It is empty if they cannot be matched."""
    ran = [reading for reading in readings if reading.call.ran]
    callers = [r for r in ran if r.tests and any(map(_is_verify, r.commands))]
    since = session.busy_since()
    if not callers:
        # A script may have run it, if it ended after the last hook of any of the session's agents.
        callers = [reading for reading in ran if reading.effects.reach >= effects.TESTS]
        since = session.seen
        if len(callers) != 1:
            return []
    runs = CheckRun.verified_by(project.store, session.id, since)
    if len(callers) == 1:
        runs = runs[-1:]
    if len(runs) != len(callers):
        return []
    return list(zip(callers, runs, strict=True))


def _failed_anyway(reading: Reading) -> bool:
    """Whether the call shows a failure that a recorded pass cannot explain away."""
    tests = reading.tests
    if tests is None or tests.outcome != "failed":
        return False
    if not _is_verify(tests.command):
        return True  # Other tests may have run beside the check.
    # If `verify` itself failed, it was refused or killed, and the record is of an earlier run.
    return reading.call.failed and tests.command is reading.commands[-1]


def _is_verify(command: shell.Command) -> bool:
    """It may stand behind a wrapper such as `uv run`."""
    names = [word.rpartition("/")[2] for word in command.words]
    return ("memory-harness", "verify") in pairwise(names)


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
