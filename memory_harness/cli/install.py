"""The `install` command."""

from __future__ import annotations

import click
from click.core import ParameterSource

from memory_harness.cli import console
from memory_harness.hosts import installer
from memory_harness.setup import installation


def _if_given(context: click.Context, _option: click.Parameter, scope: str) -> str | None:
    """None unless the user gave a scope, because private memory has another default."""
    return None if context.get_parameter_source("scope") is ParameterSource.DEFAULT else scope


scope_option = click.option(
    "--scope",
    type=click.Choice(installer.SCOPES),
    default="project",
    callback=_if_given,
    help="project, the default: committed, for the team. local: this checkout only, and no "
    "tracked file changes. user: all your projects.",
)


@click.command()
@console.host_option
@scope_option
@console.dry_run_option
@click.option("--statusline", "with_status", is_flag=True, help="Also add a status line segment.")
@click.option(
    "--private/--no-private",
    default=None,
    help="Keep all of it out of git's sight, or share it again. By default it stays as it is.",
)
def install(
    host: str, scope: str | None, dry_run: bool, with_status: bool, private: bool | None
) -> None:
    """Add the hooks to a host's settings.

    Adds only its own entries, and changes nothing when repeated. Runs `init` first if the
    project has no memory yet.

    \b
    Example:
      memory-harness install --scope user
    """
    chosen = installer.load(host)
    root = console.project_root()
    lines = installation.install(
        chosen, root, scope, privately=private, dry_run=dry_run, status_line=with_status
    )
    console.say_lines(lines)
