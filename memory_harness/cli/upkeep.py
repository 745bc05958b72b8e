"""drill, gc and restore."""

from __future__ import annotations

import os
from collections import Counter

import click

from memory_harness.bundle import bundle
from memory_harness.checkpoints import versions
from memory_harness.cli import console
from memory_harness.errors import Fault
from memory_harness.memory import archive
from memory_harness.project import expiry
from memory_harness.project.locations import FOLDER, STATE
from memory_harness.project.project import Project
from memory_harness.text import display
from memory_harness.views.drill import answers


@click.command()
@console.json_option
def drill(as_json: bool) -> None:
    """Answer five questions from the bundle alone. Exits 1 if one is unanswered.

    \b
    Example:
      memory-harness drill
    """
    project = console.current_project()
    built = bundle.preview(project)
    found = answers(built, project.locations.progress().name, project.locations.decisions().name)
    if as_json:
        console.say_json([answer.model_dump() for answer in found])
    for answer in () if as_json else found:
        said = answer.answer or f"UNANSWERED. Run `{answer.fix}`."
        console.say(f"{answer.question}: {said}", fg=None if answer.answer else "red")
    raise click.exceptions.Exit(0 if all(answer.answer for answer in found) else 1)


@click.command()
@console.dry_run_option
def gc(dry_run: bool) -> None:
    """Archive old decisions, and prune old state.

    A decision stays if it is among the newest 20, under 30 days old, undated, pinned, or active
    with a constraint. Archived decisions stay searchable and in force.

    \b
    Example:
      memory-harness gc --dry-run
    """
    project = console.current_project()
    moved = Counter(map(archive.month_of, archive.collect(project, dry_run=dry_run)))
    for month, number in sorted(moved.items()):
        name = project.locations.archive_of(month).name
        console.say(f"{'Would move' if dry_run else 'Moved'} {number} to {name}")
    if not moved:
        console.say("No decision is due for the archive.")
    old = len(expiry.expired(project.store))
    if not dry_run:
        expiry.prune(project.store)
    console.say(f"{'Would remove' if dry_run else 'Removed'} {old} old state files.")


def _memory_file(project: Project, given: str | None) -> str:
    if given is None:
        return project.locations.progress().name
    known = [file.name for file in project.locations.memory_files()]
    relative = os.path.relpath(os.path.abspath(given), project.root)
    for name in known:
        if name.lower() in (relative.lower(), given.lower()) or name.endswith(f"/{given}"):
            return name
    for name in (relative, os.path.normpath(given)):
        if name.startswith(f"{FOLDER}/") and not name.startswith(STATE):
            return name
    raise Fault(f"{given} is not a memory file. Name one of: {', '.join(known)}.")


@click.command()
@click.argument("file", required=False)
@click.option("--from", "wanted", metavar="ID", help="A version from --list, or a git revision.")
@click.option("--list", "only_list", is_flag=True, help="Show the known versions; change nothing.")
def restore(file: str | None, wanted: str | None, only_list: bool) -> None:
    """Bring back a memory file from a checkpoint or git.

    FILE is PROGRESS.md by default. Takes the newest version that differs from the file, and
    keeps what it replaces.

    \b
    Example:
      memory-harness restore DECISIONS.md --list
    """
    project = Project(str(console.project_root()))  # All of .agent-memory may be what was lost.
    name = _memory_file(project, file)
    chosen = project.locations.named(name)
    if only_list:
        known = versions.earlier(project, chosen)
        for version in known:
            size = version.content.count("\n")
            console.say(
                f"{version.id:27} {display.timestamp(version.time)}  {version.source}, {size} lines"
            )
        return None if known else console.say(f"No earlier version of {name} is known.")
    version = versions.choose(project, chosen, wanted)
    kept = versions.put_back(project, chosen, version)
    console.say(
        f"Restored {name} from {version.id} ({version.source}, {display.age(version.time)})."
    )
    return console.say(f"What it replaced is in {kept}") if kept else None
