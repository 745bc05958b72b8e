"""journal."""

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
    store = project.store
    session_id = listing.latest(store) if wanted is None else listing.find([store], wanted)
    rows = listing.rows(current.read(store, session_id)) if session_id else []
    if as_json:
        return console.say_json({"session": session_id, "entries": [r.model_dump() for r in rows]})
    if not rows:
        off = "" if project.config.bundle.requests else " bundle.requests is false."
        return console.say(f"The journal is empty.{off}")
    console.say(f'Session {session_id}. Lines after ">" are the user\'s own words.')
    for row in rows:
        origin = row.origin and f"from session {row.origin[:8]}"
        notes = "; ".join(filter(None, (row.state, display.clip(row.about, 200), origin)))
        console.say(f"\n{row.time} {row.kind}" + f" ({notes})" * bool(notes), bold=True)
        for line in display.inert(row.text).splitlines():
            console.say(f"{'>' if row.by_user else '|'} {line}")
    return None
