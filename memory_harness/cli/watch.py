"""The `watch` command."""

from __future__ import annotations

import signal
import sys

import click

from memory_harness.cli import console, status
from memory_harness.views.status import gather
from memory_harness.watch import loop


def _show(update: loop.Update) -> None:
    if update.is_first or sys.stdout.isatty():
        state = gather(update.project, also_stale=update.stale)
        click.clear()
        status.show(state)
        console.say(f"\nWatching {update.project.root}. Ctrl-C ends it.")
        for notice in update.recent_notices:
            console.say(notice.words, fg="yellow" if notice.is_warning else None)
    elif update.new_notices:
        console.say("\n".join(notice.words for notice in update.new_notices))


@click.command()
def watch() -> None:
    """Show the status live, and stand in for missing hooks.

    Seals PROGRESS.md when it is rewritten, takes a snapshot after a burst of work, and warns of
    a stale PROGRESS.md or a changed frozen path. Runs until Ctrl-C.

    \b
    Example:
      memory-harness watch
    """
    project = console.current_project()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        loop.run(project, _show)
    except KeyboardInterrupt:
        console.say("Stopped watching.")
