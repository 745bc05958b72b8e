"""The `statusline` command."""

from __future__ import annotations

import sys

import click

from memory_harness import hosts
from memory_harness.cli import console
from memory_harness.dispatch import respond
from memory_harness.lifecycle.statusline import segment
from memory_harness.session import lookup


@click.command()
def statusline() -> None:
    """Print a segment for Claude Code's status line.

    Reads the client's payload on standard input; with none, it describes the latest session.
    `install --statusline` sets up a much quicker way to the same result.

    \b
    Example:
      memory-harness statusline
    """
    payload = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
    if payload.strip():
        console.say(respond.respond(hosts.load(hosts.NAMES[0]), "statusline", payload, 0))
        return
    project = console.current_project()
    latest = next(iter(lookup.recent(project.store)), None)
    console.say(segment(project, latest))
