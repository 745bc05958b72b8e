"""The `restore` command."""

from __future__ import annotations

import click

from memory_harness.checkpoints import versions
from memory_harness.cli import console, layout
from memory_harness.memory import file_choice
from memory_harness.project.file import File
from memory_harness.project.project import Project
from memory_harness.text import display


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
    chosen = file_choice.file_meant_by(project, file)
    if only_list:
        _list_versions(project, chosen)
        return
    version = versions.choose(project, chosen, wanted)
    remarks = versions.put_back(project, chosen, version)
    age = display.age(version.time)
    console.say(f"Restored {chosen.name} from {version.id} ({version.source}, {age}).")
    console.say_lines(remarks)


def _list_versions(project: Project, file: File) -> None:
    known = versions.earlier(project, file)
    for version in known:
        size = version.content.count("\n")
        label = f"{version.id:27} {display.timestamp(version.time)}  "
        layout.row(label, f"{version.source}, {size} lines")
    if not known:
        console.say(f"No earlier version of {file.name} is known.")
