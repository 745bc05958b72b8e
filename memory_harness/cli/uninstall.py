"""The `uninstall` command."""

from __future__ import annotations

import click

from memory_harness.cli import console
from memory_harness.cli.install import scope_option
from memory_harness.hosts import installer
from memory_harness.setup import removal


@click.command()
@console.host_option
@scope_option
@console.dry_run_option
def uninstall(host: str, scope: str | None, dry_run: bool) -> None:
    """Take back the hooks, the skills and the protocol block. The memory files stay.

    With the last host's hooks, git's attributes and merge driver go too.

    \b
    Example:
      memory-harness uninstall --scope user
    """
    chosen = installer.load(host)
    root = console.project_root()
    console.say_lines(removal.uninstall(chosen, root, scope, dry_run=dry_run))
