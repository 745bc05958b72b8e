"""The `decisions` command."""

from __future__ import annotations

import click

from memory_harness.cli import console, layout
from memory_harness.memory.decisions import statuses
from memory_harness.memory.decisions import view as decision_view
from memory_harness.text import display


@click.group(invoke_without_command=True)
@console.json_option
@click.pass_context
def decisions(context: click.Context, as_json: bool) -> None:
    """List the decisions, or show one.

    \b
    Example:
      memory-harness decisions --json
    """
    context.obj = as_json  # So that --json works on either side of a subcommand.
    if not context.invoked_subcommand:
        context.invoke(list_decisions, as_json=as_json)


@decisions.command("list")
@console.json_option
@click.pass_obj
def list_decisions(json_before: bool, as_json: bool) -> None:
    """List every decision with its status. An archived one is still in force.

    \b
    Example:
      memory-harness decisions list
    """
    project = console.current_project()
    known = decision_view.everything(project)
    if as_json or json_before:
        console.say_json([decision.model_dump() for decision in known])
        return
    for decision in known:
        title = decision.title
        if decision.status == statuses.UNCLEAR:
            title += f" [status: {display.clip(decision.stated, 60)}]"
        layout.row(f"{decision.id:8} {decision.date:10} {decision.status:10} ", title)
    if not known:
        console.say("No decisions. Record one with `memory-harness decide`.")
    if places := decision_view.unlisted(project):
        console.say(
            f"Not listed, as not plainly a decision: the text at {display.path_list(places)}. "
            "To list a decision, give it a heading with an id, such as `## D-1: Title`."
        )
    if names := decision_view.unread_records(project):
        console.say(f"Not read: {display.path_list(names)}. {decision_view.NAME_RECORDS}")


@decisions.command()
@click.argument("decision_id", metavar="ID")
@console.json_option
@click.pass_obj
def show(json_before: bool, decision_id: str, as_json: bool) -> None:
    """Print a decision as it is written, then its place and status. A whole title works as ID.

    \b
    Example:
      memory-harness decisions show D-7f3a9c
    """
    decision = decision_view.find_listed(console.current_project(), decision_id)
    if as_json or json_before:
        console.say_json(decision.model_dump())
    else:
        console.say(f"{decision.text}\n\n{decision.path}:{decision.line}, {decision.status}")
