"""boot and checkpoint: the two ends of a handoff."""

from __future__ import annotations

import click

from memory_harness import redact, text
from memory_harness.cli import shell
from memory_harness.errors import Fault
from memory_harness.lifecycle import bundle, by_command
from memory_harness.memory import progress_edit
from memory_harness.state import copies
from memory_harness.state.runs import Run


@click.command()
@shell.host_option
def boot(host: str) -> None:
    """Print the bundle that a new session would get.

    \b
    Example:
      memory-harness boot
    """
    project = shell.current_project()
    scene = by_command.scene_for(project, by_command.calling_session(project), host)
    built = bundle.build(scene)
    shell.say(built.text)
    for problem in built.problems + scene.faults:
        shell.warn(problem)


@click.command()
@click.option("--goal", help="Replace the goal.")
@click.option("--done", multiple=True, help="Add a finished item. May be repeated.")
@click.option(
    "--blocker", multiple=True, help='Add a blocker; "none" clears them. May be repeated.'
)
@click.option("--next", "next_step", help="Replace the next step.")
def checkpoint(
    goal: str | None, done: tuple[str, ...], blocker: tuple[str, ...], next_step: str | None
) -> None:
    """Seal PROGRESS.md as a checkpoint.

    The options update those parts of it first, and keep the rest.

    \b
    Example:
      memory-harness checkpoint --done "Cart totals" --next "Test expired codes"
    """
    project = shell.current_project()
    given = {
        "goal": [goal] if goal is not None else [],
        "done": list(done),
        "blockers": list(blocker),
        "next": [next_step] if next_step is not None else [],
    }
    if not all(value.strip() for values in given.values() for value in values):
        raise Fault("An option was given with no text. Give it some, or leave it out.")
    with project.store.lock("progress", seconds=60):
        before = content = project.read(project.progress, masked=False)
        for role, values in given.items():
            if values:
                content = progress_edit.update(content, role, [redact.redact(v) for v in values])
        if conflict := text.conflict(before, project.progress):
            raise Fault(conflict)
        if content != before:
            copies.keep(project)  # What is replaced may be in no commit and no checkpoint.
            project.write(project.progress, content)
        sealed = by_command.seal(project, edited=content != before)
    if sealed:
        shell.say(f"Sealed checkpoint {sealed}")
        if run := Run.latest(project.store):
            tree = by_command.scene_for(project, None).work.tree
            shell.say(f"Last verification: {run.describe(project, tree)}")
    else:
        shell.say(
            f"{project.progress} has nothing new. "
            "To cover newer work, update it or pass --done and --next."
        )
