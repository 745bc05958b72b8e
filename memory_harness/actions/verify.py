"""Running a check because the `verify` command asks for it."""

from __future__ import annotations

from collections.abc import Callable

from memory_harness.project.project import Project
from memory_harness.verification import approval, runner
from memory_harness.verification.runs import CheckRun

Show = Callable[[bytes], None]


def run_configured(project: Project, show: Show) -> tuple[CheckRun, str]:
    """Returns the run and its output. The command comes from the repository, so needs approval."""
    settings = project.config.verify
    approval.require(project.root, settings.command)
    return runner.verify(project, settings.command, project.root, settings.timeout, show)


def run_typed(
    project: Project, words: tuple[str, ...], folder: str, show: Show
) -> tuple[CheckRun, str]:
    """Returns the run and its output. The caller typed the command, so it needs no approval."""
    command = runner.command_from(words)
    return runner.verify(project, command, folder, project.config.verify.timeout, show)
