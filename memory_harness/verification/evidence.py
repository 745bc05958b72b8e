"""Whether a recorded run speaks for the code as it is now."""

from __future__ import annotations

import os

from memory_harness.project.project import Project
from memory_harness.system import deadline, package
from memory_harness.text import redact
from memory_harness.verification import approval
from memory_harness.verification.runs import CheckRun
from memory_harness.work.work import Work

_START_SECONDS = 100


def changed_after(project: Project, paths: list[str], moment: float) -> bool:
    full = (f"{project.root}/{path}" for path in paths)
    return any(os.path.lexists(path) and os.lstat(path).st_mtime > moment for path in full)


def green_run(project: Project, work: Work) -> CheckRun | None:
    """The latest run of `verify`, if it passed and the code has not changed since."""
    run = CheckRun.verified(project.store)
    if run is None or run.exit_code:
        return None
    changed = run.code_changed(project, work.tree)
    if changed is None:
        changed = changed_after(project, work.turn_work(project.locations), run.epoch)
    return None if changed else run


def is_trusted(project: Project) -> bool:
    return approval.is_trusted(project.root, project.config.verify.command)


def own_command_is_green(project: Project, work: Work) -> bool:
    """`verify -- true` is a green run too, so it has to be the project's own command."""
    run = green_run(project, work)
    return run is not None and run.command == redact.redact(project.config.verify.command)


def verify_at_start(project: Project) -> CheckRun:
    package.reach_libraries()
    from memory_harness.verification import runner  # Needs psutil, and is off by default.

    settings = project.config.verify
    seconds = min(settings.timeout, _START_SECONDS)
    deadline.extend(seconds)
    run, log = runner.verify(project, settings.command, project.root, seconds, lambda _: None)
    run.save(project.store, log)
    return run
