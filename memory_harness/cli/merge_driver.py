"""The `merge-driver` command."""

from __future__ import annotations

import click

from memory_harness.merging import driver


@click.command("merge-driver")
@click.option(
    "--marker-size",
    type=click.IntRange(min=1),
    metavar="N",
    help="Write a conflict to OURS with markers this long, and exit 3.",
)
@click.argument("files", nargs=4, metavar="BASE OURS THEIRS PATH")
def merge_driver(files: tuple[str, str, str, str], marker_size: int | None) -> None:
    """Merge a memory file for git. `install` sets this up.

    Writes the result to OURS. For any other file, or a conflict without --marker-size, it changes
    nothing and exits 1.

    \b
    Example:
      memory-harness merge-driver --marker-size %L %O %A %B %P
    """
    raise SystemExit(driver.merge(*files, marker_size).value)
