"""doctor."""

from __future__ import annotations

import click

from memory_harness.cli import console, layout
from memory_harness.doctor import checkup, memory_checkup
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
    findings = checkup.half_done(console.project_root())
    try:
        project = console.current_project(check_config=False)
    except Fault:
        if not findings:  # Otherwise that is the cause, and finishing it the fix.
            raise
    else:
        if fix:
            checkup.repair(project)
        findings += [*checkup.examine(project), *memory_checkup.examine(project)]
    healthy = all(finding.level != "fault" for finding in findings)
    if as_json:
        console.say_json({"ok": healthy, "findings": [f.model_dump() for f in findings]})
    else:
        for finding in findings:
            said = f"{finding.check}: {finding.detail}"
            layout.row(f"{finding.level:8}", said, label_style=_COLOURS[finding.level])
            if finding.fix:
                layout.row(f"{'':8}Fix: ", finding.fix)
    raise click.exceptions.Exit(0 if healthy else 1)
