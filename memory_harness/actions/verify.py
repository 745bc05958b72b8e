"""Running a check because the `verify` command asks for it."""

from __future__ import annotations

from collections.abc import Callable

from memory_harness.project.project import Project
from memory_harness.session import lookup
from memory_harness.verification import approval, runner
from memory_harness.verification.runs import CheckRun

Show = Callable[[bytes], None]


def run_configured(project: Project, show: Show) -> tuple[CheckRun, str]:
    """Returns the run and its output. The command comes from the repository, so needs approval."""
    settings = project.config.verify
    approval.require(project.root, settings.command)
    return _run(project, settings.command, project.root, show)


def run_typed(
    project: Project, words: tuple[str, ...], folder: str, show: Show
) -> tuple[CheckRun, str]:
    """Returns the run and its output. The caller typed the command, so it needs no approval."""
    return _run(project, runner.command_from(words), folder, show)


def _run(
    project: Project, command: str | list[str], folder: str, show: Show
) -> tuple[CheckRun, str]:
    """The record names the session, so that a step can tell its agent's run from the user's."""
    caller = lookup.calling(project.store)
    run, log = runner.verify(project, command, folder, project.config.verify.timeout, show)
    if caller:
        run.started_by(caller.id)
    return run, log
