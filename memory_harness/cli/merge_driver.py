"""merge-driver."""

from __future__ import annotations

import click

from memory_harness.merging import driver


@click.command("merge-driver")
@click.argument("files", nargs=4, metavar="BASE OURS THEIRS PATH")
def merge_driver(files: tuple[str, str, str, str]) -> None:
    """Merge a memory file for git. `install` sets this up.

    Writes the result to OURS. For any other file it changes nothing and exits 1.

    \b
    Example:
      memory-harness merge-driver %O %A %B %P
    """
    raise SystemExit(0 if driver.merge(*files) else 1)
