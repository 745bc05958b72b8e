"""The `task` command."""

from __future__ import annotations

import shlex

import click

from memory_harness.cli import console, layout
from memory_harness.memory.tasks import edit as task_edit
from memory_harness.memory.tasks import read as tasks


@click.group()
def task() -> None:
    """Keep tasks with acceptance criteria. The active one is in the bundle.

    \b
    Example:
      memory-harness task list
    """


@task.command()
@click.argument("title")
@click.option("--accept", multiple=True, help="How to tell that it is done. May be repeated.")
def add(title: str, accept: tuple[str, ...]) -> None:
    """Add a task.

    \b
    Example:
      memory-harness task add "Discount codes" --accept "An expired code is refused"
    """
    new_id = task_edit.add(console.current_project(), title, accept)
    if accept:
        console.say(f"Added {new_id}")
    else:
        console.say(f"Added {new_id}, with no acceptance criteria (--accept)")


@task.command()
@click.argument("task_id", metavar="ID")
@click.option("--reopen", is_flag=True, help="Start it even though it is closed.")
def start(task_id: str, reopen: bool) -> None:
    """Make a task the active one.

    \b
    Example:
      memory-harness task start T1
    """
    chosen = task_edit.start(console.current_project(), task_id, reopen=reopen)
    console.say(f"Started {chosen.id}: {chosen.title}")


@task.command()
@click.argument("task_id", metavar="[ID]", required=False)
def done(task_id: str | None) -> None:
    """Close a task, by default the active one.

    \b
    Example:
      memory-harness task done T1
    """
    chosen = task_edit.close(console.current_project(), task_id)
    console.say(f"Closed {chosen.id}: {chosen.title}")


@task.command()
@click.argument("task_id", metavar="ID")
@click.option("--title", help="The new title.")
@click.option("--accept", multiple=True, help="Replaces all the criteria. May be repeated.")
@click.option("--also-accept", "also", multiple=True, help="One more criterion. May be repeated.")
def edit(task_id: str, title: str | None, accept: tuple[str, ...], also: tuple[str, ...]) -> None:
    """Change a task's title or acceptance criteria. `restore` has the earlier version.

    \b
    Example:
      memory-harness task edit T1 --also-accept "A code works only once"
    """
    if title is None and not accept and not also:
        raise click.UsageError("Say what to change: --title, --accept or --also-accept.")
    chosen = task_edit.edit(console.current_project(), task_id, title, accept, also)
    console.say(f"Edited {chosen.id}: {chosen.title}")
    for criterion in chosen.acceptance:
        layout.row("- ", criterion)


@task.command()
@click.argument("task_id", metavar="ID")
def remove(task_id: str) -> None:
    """Remove a task. Its id is not used again, and `restore` brings it back.

    \b
    Example:
      memory-harness task remove T1
    """
    project = console.current_project()
    chosen = task_edit.remove(project, task_id)
    console.say(f"Removed {chosen.id}: {chosen.title}")
    name = shlex.quote(project.locations.file_for("tasks").name)
    console.say(f"To undo it: memory-harness restore {name}")


@task.command("list")
@console.json_option
def list_tasks(as_json: bool) -> None:
    """Show the tasks: active, open, then closed.

    \b
    Example:
      memory-harness task list --json
    """
    known = tasks.by_status(console.current_project())
    if as_json:
        console.say_json([one.model_dump(exclude=tasks.BOOKKEEPING) for one in known])
        return
    for one in known:
        layout.row(f"{one.id:7} {one.status:7}", one.title)
        if one.status != "done":
            for criterion in one.acceptance:
                layout.row(f"{'':15}- ", criterion)
    if not known:
        console.say("No tasks. Add one with `memory-harness task add TITLE`.")
