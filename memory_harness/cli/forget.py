"""forget."""

from __future__ import annotations

import click

from memory_harness.cli import console
from memory_harness.errors import Fault
from memory_harness.journal import listing
from memory_harness.journal.forget import Forgetting
from memory_harness.project.locations import STATE
from memory_harness.text import display


@click.command()
@click.option("--session", "wanted", metavar="ID", help="That session's journal.")
@click.option("--matching", metavar="TEXT", help="Each sentence that holds TEXT, in any case.")
@click.option("--all", "everything", is_flag=True, help="Every journal of this checkout.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def forget(wanted: str | None, matching: str | None, everything: bool, yes: bool) -> None:
    """Remove words from the journal, and from every copy under state/.

    The memory files, and the host's own transcripts, are left as they are.

    \b
    Example:
      memory-harness forget --matching "staging password" --yes
    """
    if [wanted is not None, matching is not None, everything].count(True) != 1:
        raise click.UsageError("Give one of --session ID, --matching TEXT and --all.")
    if matching is not None and not matching.strip():
        raise click.UsageError("--matching was given no text. For everything, use --all.")
    project = console.current_project(check_config=False)
    session_id = listing.find(project.store, wanted) if wanted is not None else None
    doomed = Forgetting(project, session_id or "", matching or "")
    what = f"{doomed.count} journal {'entry' if doomed.count == 1 else 'entries'}"
    if not yes:
        try:
            click.confirm(f"Forget {'that in ' * bool(matching)}{what}, for good?", abort=True)
        except click.Abort:
            raise Fault("Nothing was forgotten. Answer y, or add --yes.") from None
    still_held = doomed.carry_out()
    console.say(f"Forgot {'that in ' * bool(matching)}{what}, and in every copy under {STATE}.")
    if still_held:
        console.warn(
            f"It is also in {display.path_list(still_held)}. Take it out there and run `forget "
            "--matching` again, or the hooks will copy it back."
        )
