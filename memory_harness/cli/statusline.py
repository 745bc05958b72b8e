"""statusline."""

from __future__ import annotations

import json
import sys

import click

from memory_harness import hook, hosts
from memory_harness.cli import shell
from memory_harness.state import session as sessions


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
    if not payload.strip():
        project = shell.current_project()
        latest = next((session.id for session in sessions.recent(project.store)), "none")
        payload = json.dumps({"session_id": latest, "cwd": project.root}).encode()
    shell.say(hook.respond(hosts.load(hosts.NAMES[0]), "statusline", payload, 0))
