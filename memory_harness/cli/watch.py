"""watch."""

from __future__ import annotations

import os
import signal
import sys
import time

import click

from memory_harness.cli import console, status
from memory_harness.errors import Fault
from memory_harness.project.project import Project
from memory_harness.views.status import gather
from memory_harness.watch.file_events import FileEvents
from memory_harness.watch.watcher import Watcher

_SHOWN_NOTES = 10


def _draw(project: Project, notes: list[str], stale: list[str]) -> None:
    state = gather(project, also_stale=stale)
    click.clear()
    click.echo(status.render(state))
    console.say(f"\nWatching {project.root}. Ctrl-C ends it.")
    for note in notes:
        console.say(note, fg="yellow" if "Warning" in note else None)


@click.command()
def watch() -> None:
    """Show the status live, and stand in for missing hooks.

    Seals PROGRESS.md when it is rewritten, takes a snapshot after a burst of work, and warns of
    a stale PROGRESS.md or a changed frozen path. Runs until Ctrl-C.

    \b
    Example:
      memory-harness watch
    """
    project, shown = console.current_project(), list[str]()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        project.store.writable("sessions/")
        with FileEvents(project) as events:
            watcher = Watcher(project)
            _draw(project, shown, [])
            while True:
                touched = events.next_burst()
                if not os.path.isdir(project.root):
                    raise Fault(f"{project.root} has gone. Run `watch` again where it is now.")
                project = Project(project.root)  # The settings may be what changed.
                try:
                    notes = watcher.after_burst(project, touched)
                except (Fault, OSError) as error:
                    notes = [f"Warning: {error}"]
                notes = [f"{time.strftime('%H:%M:%S')} {note}" for note in notes]
                shown = (shown + notes)[-_SHOWN_NOTES:]
                if sys.stdout.isatty():
                    _draw(project, shown, watcher.work.stale)
                elif notes:
                    console.say("\n".join(notes))
    except KeyboardInterrupt:
        console.say("Stopped watching.")
