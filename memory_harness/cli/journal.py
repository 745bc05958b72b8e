"""The `journal` command."""

from __future__ import annotations

import click

from memory_harness.cli import console
from memory_harness.journal import current, listing
from memory_harness.text import display


@click.command()
@click.option("--session", "wanted", metavar="ID", help="Its id, or the start of it.")
@console.json_option
def journal(wanted: str | None, as_json: bool) -> None:
    """Print what the hooks kept of a session: your words, the plan, todos, answers and failures.

    By default that is the calling agent's session, or else the latest.

    \b
    Example:
      memory-harness journal --json
    """
    project = console.current_project()
    session_id = (
        listing.latest(project) if wanted is None else listing.find_session_id([project], wanted)
    )
    rows = listing.rows(current.for_session_id(project, session_id)) if session_id else []
    if as_json:
        console.say_json({"session": session_id, "entries": [row.model_dump() for row in rows]})
    elif rows:
        console.say(f'Session {session_id}. Lines after ">" are the user\'s own words.')
        for row in rows:
            _show(row)
    elif project.config.bundle.requests:
        console.say("The journal is empty.")
    else:
        console.say("The journal is empty. bundle.requests is false.")


def _show(row: listing.Row) -> None:
    origin = f"from session {row.origin[:8]}" if row.origin else ""
    details = "; ".join(filter(None, (row.state, display.clip(row.about, 200), origin)))
    heading = f"{row.time} {row.kind} ({details})" if details else f"{row.time} {row.kind}"
    console.say(f"\n{heading}", bold=True)
    mark = ">" if row.by_user else "|"
    for line in display.inert(row.text).splitlines():
        console.say(f"{mark} {line}")
