"""The `doctor` command."""

from __future__ import annotations

import click

from memory_harness.cli import console, layout
from memory_harness.doctor import checkup, memory_checkup
from memory_harness.doctor.diagnosis import Diagnosis
from memory_harness.errors import Fault

_COLOURS = {"ok": "green", "warning": "yellow", "fault": "red"}


@click.command()
@console.json_option
@click.option(
    "--fix", is_flag=True, help="First restore the executables, hook entries and protocol block."
)
def doctor(as_json: bool, fix: bool) -> None:
    """Check the set-up and the memory.

    Fires the installed hooks, and gives the fix for each fault. Exits 1 if there is a fault;
    warnings alone exit 0.

    \b
    Example:
      memory-harness doctor --fix
    """
    findings = _examine(fix=fix)
    healthy = all(finding.level != "fault" for finding in findings)
    if as_json:
        rows = [finding.model_dump() for finding in findings]
        console.say_json({"ok": healthy, "findings": rows})
    else:
        for finding in findings:
            words = f"{finding.check}: {finding.detail}"
            layout.row(f"{finding.level:8}", words, label_style=_COLOURS[finding.level])
            if finding.fix:
                layout.row(f"{'':8}Fix: ", finding.fix)
    raise click.exceptions.Exit(0 if healthy else 1)


def _examine(*, fix: bool) -> list[Diagnosis]:
    half_done = checkup.half_done(console.project_root())
    try:
        project = console.current_project(check_config=False)
    except Fault:
        if half_done:
            return half_done  # A command that was cut short is why the project cannot be opened.
        raise
    if fix:
        checkup.repair(project)
    return [*half_done, *checkup.examine(project), *memory_checkup.examine(project)]
