"""The `forget` command."""

from __future__ import annotations

import os

import click

from memory_harness.cli import console
from memory_harness.errors import Fault
from memory_harness.forgetting.forget import Forgetting, checkouts
from memory_harness.journal import listing
from memory_harness.project.locations import STATE, find_root, journals_folder
from memory_harness.system import git_files
from memory_harness.text import display

_LEFT = "Commits, names of files and branches, and the host's own transcripts are as they were."


@click.command()
@click.option("--session", "wanted", metavar="ID", help="That session's journal.")
@click.option("--matching", metavar="TEXT", help="Each sentence that holds TEXT, in any case.")
@click.option("--all", "everything", is_flag=True, help="Every journal of this project.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def forget(wanted: str | None, matching: str | None, everything: bool, yes: bool) -> None:
    """Remove words from the journals, and from every copy under state/ in all worktrees.

    Memory files that hold them are named, and left for you to edit. If it is cut short, repeat it.

    \b
    Example:
      memory-harness forget --matching "staging password" --yes
    """
    choices_given = [wanted is not None, matching is not None, everything]
    if choices_given.count(True) != 1:
        raise click.UsageError("Give one of --session ID, --matching TEXT and --all.")
    if matching is not None and not matching.strip():
        raise click.UsageError("--matching was given no text. For everything, use --all.")
    _refuse_if_only_journals_are_left()
    project = console.current_project(check_config=False)
    projects = checkouts(project)
    session_id = ""
    if wanted is not None:
        session_id = listing.find_session_id(projects, wanted)
    forgetting = Forgetting(projects, session_id, matching or "")
    what = f"{forgetting.count} journal {'entry' if forgetting.count == 1 else 'entries'}"
    if matching:
        what = f"that in {what}"
    if not yes:
        try:
            click.confirm(f"Forget {what} and in every copy, for good?", abort=True)
        except click.Abort:
            raise Fault("Nothing was forgotten. Answer y, or add --yes.") from None

    def name_holders(holders: dict[str, list[str]]) -> None:
        names = [path.removeprefix(f"{project.root}/") for path in holders]
        console.warn(
            f"It is also in {display.path_list(names, len(names))}. Take it out there and run "
            "`forget --matching` with it, or the hooks will copy it back."
        )
        if not matching:  # The journal is about to go, so quote the texts that the user must find.
            for name, texts in zip(names, holders.values(), strict=True):
                for text in dict.fromkeys(texts):
                    console.say(f"  {display.path_name(name)}: {display.clip(text, 200)}")

    forgetting.carry_out(name_holders)
    where = f", in {len(projects)} worktrees" if len(projects) > 1 else ""
    console.say(f"Forgot {what}, and in every copy under {STATE}{where}.")
    console.say(_LEFT)


def _refuse_if_only_journals_are_left() -> None:
    top = git_files.checkout_top(console.here())
    if top and find_root(console.here()) is None:
        folder = os.path.dirname(journals_folder(top, git_files.Checkout(top, top)))
        if os.path.isdir(folder):
            raise Fault(
                f"There is no .agent-memory folder here, but journals are left in {folder}. "
                "To forget them all, delete that folder."
            )
