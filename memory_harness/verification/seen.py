"""Keeping an ordinary test run of the agent's as evidence."""

from __future__ import annotations

import time

from memory_harness.calls import readers, shell
from memory_harness.system import platform
from memory_harness.verification.runs import SEEN, CheckRun

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memory_harness.calls.reading import Reading
    from memory_harness.project.project import Project
    from memory_harness.work.tracker import Tracker


_SETS_UP = ("source", ".")


def record(project: Project, readings: list[Reading], tracker: Tracker) -> None:
    """Only a run of this code whose result is known. `verify` keeps a better record of its own."""
    for at, reading in reversed(list(enumerate(readings))):
        call = reading.call
        tests = reading.tests
        if not (tests and call.ran) or "Verification recorded: " in call.result[-3_000:]:
            continue
        found = reading.commands
        runner = tests.command
        outcome = tests.outcome
        place = found.index(runner) if runner in found else len(found)
        before = found[:place]
        after = found[place + 1 :]
        # In `lint && pytest`, it may be the first that failed.
        doubtful = outcome == "failed" and not tests.summarised
        if outcome == "unclear" or any(_in_the_way(project, c, doubtful) for c in before):
            continue
        overtaken = readers.may_change_code(after)
        overtaken |= any(_changes_work(project, later) for later in readings[at + 1 :])
        words = runner.words if tracker.session.keeps_words(project.config) else [runner.program]
        run = CheckRun()
        code = (call.exit_code or 1) if outcome == "failed" else 0
        run.began(" ".join(map(shell.quoted, words))[:500], time.time())
        run.seen(code, tracker.look().tree, overtaken=overtaken)
        return project.store.write(SEEN, run.stored())
    return None


def _in_the_way(project: Project, earlier: shell.Command, may_have_failed: bool) -> bool:
    """Whether a command before the runner leaves it in doubt what was tested."""
    if earlier.program == "cd":
        folder = platform.expand(earlier.words[-1])
        return folder[:1] == "/" and project.locations.relative(f"{folder}/any") is None
    if earlier.program in _SETS_UP or readers.only_reads(earlier):
        return False
    return may_have_failed or earlier.program == "git"


def _changes_work(project: Project, reading: Reading) -> bool:
    if reading.call.kind == "edit":
        return bool(project.locations.work_among(project.locations.inside(reading.call.paths)))
    return reading.may_change_code
