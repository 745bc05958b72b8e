"""The `rule` command."""

from __future__ import annotations

import click

from memory_harness.actions import rules
from memory_harness.cli import console
from memory_harness.rules import listing
from memory_harness.rules.rule import ACTIONS


@click.group()
def rule() -> None:
    """Keep rules that last. One with a trigger is enforced.

    \b
    Example:
      memory-harness rule list
    """


@rule.command()
@click.argument("text")
@click.option("--why", default="", help="The reason.")
@click.option("--command", multiple=True, metavar="WORDS", help='A command, as "git push -f".')
@click.option("--tool", multiple=True, metavar="NAME", help="A tool, as mcp__tracker__delete.")
@click.option("--edit", multiple=True, metavar="GLOB", help="An edit or creation of such a path.")
@click.option("--commit", multiple=True, metavar="GLOB", help="A commit that holds such a path.")
@click.option("--branch", multiple=True, metavar="NAME", help="A commit or push on that branch.")
@click.option(
    "--require",
    multiple=True,
    metavar="COMMAND",
    help="Stop the call, or with no trigger the turn's end, unless this has passed on the code.",
)
@click.option(
    "--then",
    type=click.Choice(ACTIONS, case_sensitive=False),
    help="remind (the default) turns the call back once, ask asks the user, and deny refuses "
    "even if the user waives the rule.",
)
@click.option(
    "--replaces",
    default="",
    metavar="ID",
    help="Drop that rule. With --then alone, keep its triggers and reason.",
)
@click.option("--local", is_flag=True, help="Keep it in this clone, and out of git.")
@click.option("--user", is_flag=True, help="Keep it for all your projects.")
def add(
    text: str,
    why: str,
    then: str | None,
    replaces: str,
    local: bool,
    user: bool,
    **options: tuple[str, ...],
) -> None:
    """Add a rule. It holds at once, on every branch and in every worktree.

    Each trigger may be repeated and takes globs. Any one of them sets the rule off.

    \b
    Example:
      memory-harness rule add "Never amend" --command "git commit --amend" --then deny
    """
    place = rules.place_of(local=local, user=user)
    new = rules.new_rule(text, why, options, then or "")
    project = console.current_project()
    rules.anchor_paths(project, new, console.here())
    console.say_lines(rules.add(project, new, place=place, replaces=replaces))


@rule.command("list")
@console.json_option
def list_rules(as_json: bool) -> None:
    """Show every rule in force, with its place, its triggers and how often it has spoken.

    \b
    Example:
      memory-harness rule list --json
    """
    project = console.current_project()
    if as_json:
        console.say_json(listing.as_data(project))
        return
    console.say_lines(rules.listed(project))
    for warning in rules.warnings(project):
        console.warn(warning)


@rule.command()
@click.argument("rule_id", metavar="ID")
def drop(rule_id: str) -> None:
    """Take a rule out, wherever it is kept. It stays gone on every branch.

    \b
    Example:
      memory-harness rule drop R-3f2a9c
    """
    console.say_lines(rules.drop(console.current_project(), rule_id))
