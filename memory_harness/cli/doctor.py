"""The `doctor` command."""

from __future__ import annotations

import click

from memory_harness.cli import console, layout
from memory_harness.doctor import checkup, memory_checkup
from memory_harness.doctor.diagnosis import Diagnosis
from memory_harness.errors import Fault

_COLOURS = {"ok": "green", "unseen": "cyan", "warning": "yellow", "fault": "red"}


@click.command()
@console.json_option
@click.option(
    "--fix", is_flag=True, help="First update the executables, hooks, skills and protocol block."
)
def doctor(as_json: bool, fix: bool) -> None:
    """Check the set-up and the memory.

    Says when each host last fired a hook here, tries the installed hooks, and gives the fix for
    each fault. Exits 1 if there is a fault. Warnings, and a host that is not seen to run yet,
    exit 0.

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
            label = "unseen" if finding.unseen else finding.level
            layout.row(f"{label:8}", words, label_style=_COLOURS[label])
            if finding.fix:
                layout.row(f"{'':8}Fix: ", finding.fix)
        layout.row("", checkup.conclusion(findings))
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
