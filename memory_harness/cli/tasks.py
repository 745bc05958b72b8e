"""task."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

import click

from memory_harness.cli import console
from memory_harness.errors import Fault
from memory_harness.memory import entries, tasks, words
from memory_harness.memory.tasks import Task


@click.group()
def task() -> None:
    """Keep tasks with acceptance criteria. The active one is in the bundle.

    \b
    Example:
      memory-harness task list
    """


@contextlib.contextmanager
def _editing() -> Iterator[list[Task]]:
    """Every task. The feature list is never written: a changed feature goes into tasks.json."""
    project = console.current_project()
    with project.store.lock("memory", entries.WAIT_SECONDS):
        file, listed = tasks.load(project), tasks.features(project)
        known = tasks.merged(file.tasks, [feature.model_copy() for feature in listed])
        yield known
        ids = {entry.id for entry in known}
        file.tasks = [t for t in known if t not in listed] + [
            t for t in file.tasks if t.id not in ids
        ]
        tasks.save(project, file)


def _find(known: list[Task], wanted: str) -> Task:
    found = next((t for t in known if t.id.lower() in (wanted.lower(), f"t{wanted}")), None)
    if found is None:
        raise Fault(f"No task has the id {wanted}. `memory-harness task list` shows them.")
    return found


@task.command()
@click.argument("title")
@click.option("--accept", multiple=True, help="How to tell that it is done. May be repeated.")
def add(title: str, accept: tuple[str, ...]) -> None:
    """Add a task.

    \b
    Example:
      memory-harness task add "Discount codes" --accept "An expired code is refused"
    """
    title = entries.one_line(title, "The title")
    criteria = [entries.one_line(criterion, "--accept") for criterion in accept]
    with _editing() as known:
        if twin := next(
            (t for t in known if words.runs(t.title.lower()) == words.runs(title.lower())), None
        ):
            flag = " --reopen" * (twin.status == "done")
            raise Fault(
                f"{twin.id} has that title and is {twin.status}. "
                f"To work on it, run `memory-harness task start {twin.id}{flag}`."
            )
        numbers = [int(t.id[1:]) for t in known if t.id[:1] == "T" and t.id[1:].isdecimal()]
        new_id = f"T{max(numbers, default=0) + 1}"
        known.append(Task(id=new_id, title=title, acceptance=criteria, created=entries.today()))
    console.say(f"Added {new_id}" + ("" if accept else ", with no acceptance criteria (--accept)"))


@task.command()
@click.argument("task_id", metavar="ID")
@click.option("--reopen", is_flag=True, help="Start it even though it is closed.")
def start(task_id: str, reopen: bool) -> None:
    """Make a task the active one.

    \b
    Example:
      memory-harness task start T1
    """
    with _editing() as known:
        chosen = _find(known, task_id)
        if chosen.status == "done" and not reopen:
            raise Fault(f"{chosen.id} is closed. If the user wants it redone, add --reopen.")
        if chosen.status == "done" and chosen in tasks.features(console.current_project()):
            raise Fault(f"The project's feature list closes {chosen.id}. Reopen it there.")
        for other in known:
            other.status = "open" if other.status == "active" else other.status
        chosen.status, chosen.closed = "active", ""
    console.say(f"Started {chosen.id}: {chosen.title}")


@task.command()
@click.argument("task_id", metavar="[ID]", required=False)
def done(task_id: str | None) -> None:
    """Close a task, by default the active one.

    \b
    Example:
      memory-harness task done T1
    """
    with _editing() as known:
        active = next((t for t in known if t.status == "active"), None)
        chosen = _find(known, task_id) if task_id else active
        if chosen is None:
            raise Fault("No task is active. Name one: `memory-harness task done ID`.")
        chosen.status, chosen.closed = "done", chosen.closed or entries.today()
    console.say(f"Closed {chosen.id}: {chosen.title}")


@task.command("list")
@console.json_option
def list_tasks(as_json: bool) -> None:
    """Show the tasks: active, open, then closed.

    \b
    Example:
      memory-harness task list --json
    """
    known = tasks.everything(console.current_project())
    known.sort(key=lambda entry: ("active", "open", "done").index(entry.status))
    if as_json:
        return console.say_json([entry.model_dump() for entry in known])
    for entry in known:
        console.say(f"{entry.id:7} {entry.status:7}{entry.title}")
        for criterion in entry.acceptance if entry.status != "done" else ():
            console.say(f"{'':15}- {criterion}")
    return None if known else console.say("No tasks. Add one with `memory-harness task add TITLE`.")
