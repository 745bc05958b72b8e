"""The `verify` command."""

from __future__ import annotations

import sys

import click

from memory_harness.actions.verify import run_configured, run_typed
from memory_harness.cli import console
from memory_harness.errors import Fault
from memory_harness.system import programs


def _show(chunk: bytes) -> None:
    try:
        sys.stdout.buffer.write(chunk)
        sys.stdout.buffer.flush()
    except BrokenPipeError:  # After `| head` has had enough, the run still counts.
        programs.discard_output(sys.stdout.fileno())


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, metavar="[-- COMMAND]")
def verify(command: tuple[str, ...]) -> None:
    """Run verify.command, or COMMAND, and keep the evidence. Exits as the command did.

    COMMAND may begin with VAR=value. A timeout (verify.timeout) ends all its processes and
    exits 124.

    \b
    Example:
      memory-harness verify -- pytest -q
    """
    project = console.current_project()
    if command:
        run, log = run_typed(project, command, console.here(), _show)
    else:
        run, log = run_configured(project, _show)
    result = "timed out (see verify.timeout)" if run.timed_out else f"exit {run.exit_code}"
    try:
        run.save(project.store, log)
        click.echo(f"Verification recorded: {result}, {run.seconds:.1f} s, {run.log}", err=True)
    except (OSError, Fault) as error:
        console.warn(f"The result ({result}) could not be recorded: {error}")
    raise click.exceptions.Exit(run.exit_code)
